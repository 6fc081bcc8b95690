// sublet admin: offers, credit, invoices, leases and keys.
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "protocol/fleet.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {
namespace {

using protocol::Offer;

auto admin(std::function<Result<>(Api&, const Given&)> body) {
  return as(Role::operator_, std::move(body));
}

std::string org_path(const Given& given, std::string_view more) {
  return path_to("/operator/v1/organisations", given.text("ORG"), more);
}

void print_offer(const Offer& offer) {
  print_line(fmt::format("{} is {} at {} {} a GPU-hour. GPUs free for it now: {}.", offer.id,
                         offer.on_sale ? "on sale" : "withdrawn", offer.price_per_gpu_hour,
                         offer.currency, offer.available_gpus));
  if (is_share(offer.isolation) && offer.sizes.empty())
    tell(fmt::format("No node sells `{}` on that GPU yet. `sublet gpu-check` on a node is the way.",
                     name_of(offer.isolation)));
}

Result<> create_offer(Api& api, const Given& given) {
  const protocol::NewOffer offer{given.text("ID"),
                                 given.text("--gpu"),
                                 *TRY(given.get<Money>("--price")),
                                 TRY(given.get<int64_t>("--disk-gib")),
                                 TRY(given.get<protocol::Isolation>("--isolation")),
                                 TRY(given.get<protocol::BillingUnit>("--billed-by")),
                                 TRY(given.get<bool>("--lend-idle-time"))};
  return show(given, api.send<Offer>("POST", "/operator/v1/offers", offer), &print_offer);
}

Result<> change_offer(Api& api, const Given& given) {
  const protocol::OfferChange change{
      TRY(given.get<Money>("--price")), TRY(given.get<int64_t>("--disk-gib")),
      TRY(given.get<bool>("--on-sale")), TRY(given.get<protocol::BillingUnit>("--billed-by")),
      TRY(given.get<bool>("--lend-idle-time"))};
  return show(given,
              api.send<Offer>("PATCH", path_to("/operator/v1/offers", given.text("ID")), change),
              &print_offer);
}

Command offer_commands() {
  const Option id = argument("ID", "The name that customers order by");
  const Option disk{"--disk-gib", "N", "Disk for each GPU (a share of the node's)"};
  const Option billed{"--billed-by", "second|minute",
                      "By the minute, each run is rounded up (second)"};
  const Option lend{"--lend-idle-time", "true|false",
                    "Whether a share may use its neighbours' idle time (true)"};
  return group(
      "offers", "Set what is for sale",
      {{"ls", "List offers", {json_flag()}, admin([](Api& api, const Given& given) {
          return show_offers(api, given, "/operator/v1/offers");
        })},
       {"create",
        "Put GPUs, or shares of them, on sale as pods",
        {id,
         {"--gpu", "MODEL", "Words in the GPU's name, such as H100", Option::Kind::required},
         {"--price", "AMOUNT", "For one GPU for one hour", Option::Kind::required},
         {"--isolation", "CLASS",
          "dedicated (the default), or for shares mig, enforced, cooperative or team"},
         billed,
         lend,
         disk,
         json_flag()},
        admin(&create_offer)},
       {"set",
        "Change an offer; running leases keep their terms",
        {id,
         {"--price", "AMOUNT", "For one GPU for one hour"},
         billed,
         lend,
         disk,
         {"--on-sale", "true|false", "Withdraw it, or bring it back"},
         json_flag()},
        admin(&change_offer)}});
}

Result<> credit(Api& api, const Given& given) {
  const auto print = [&](const auto& reply) {
    print_line(fmt::format("{} has {} {} of credit.", given.text("ORG"),
                           fine_amount(reply.available), reply.currency));
  };
  const std::optional<Money> amount = TRY(given.get<Money>("AMOUNT"));
  if (!amount) return show(given, api.get<protocol::Balance>(org_path(given, "/balance")), print);
  const protocol::NewCredit request{*amount, TRY(given.get("--note"))};
  return show(given, api.send<protocol::Credit>("POST", org_path(given, "/credits"), request),
              print);
}

Command invoice_commands(const Option& org) {
  static const std::string kPath = "/operator/v1/invoices";
  return group(
      "invoices", "Issue and read invoices",
      {{"ls", "List invoices", {json_flag()}, admin([](Api& api, const Given& given) {
          return show_invoices(api, given, kPath);
        })},
       {"issue",
        "Invoice all that is unbilled, now",
        {org, json_flag()},
        admin([](Api& api, const Given& given) {
          return show(
              given,
              api.send<protocol::Invoice>("POST", kPath, protocol::NewInvoice{given.text("ORG")}),
              &print_invoice);
        })},
       {"evidence",
        "Download an invoice with the events behind it",
        {argument("INVOICE", "Its id"),
         {"-o,--output", "FILE", "Where to save it (standard output)"}},
        admin([](Api& api, const Given& given) { return save_evidence(api, given, kPath); })}});
}

Command lease_admin_commands() {
  static const std::string kPath = "/operator/v1/leases";
  return group(
      "leases", "See and end any customer's leases",
      {{"ls",
        "List leases",
        {flag("-a,--all", "Include those that have ended"), json_flag()},
        admin(
            [](Api& api, const Given& given) { return show_leases(api, given, Role::operator_); })},
       {"rm",
        "Terminate a lease and wipe its disk",
        {argument("ID", "The lease's id"), json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given, api.remove<protocol::Lease>(path_to(kPath, given.text("ID"))),
                      [](const protocol::Lease& lease) {
                        print_line(fmt::format("{} is {}.", lease.name, name_of(lease.state)));
                      });
        })}});
}

Result<> capacity(Api& api, const Given& given) {
  return show(given, api.get<protocol::Capacity>("/operator/v1/capacity"),
              [](const protocol::Capacity& fleet) {
                const auto row = [](const char* name, protocol::CapacityCount count) -> Row {
                  return {name, std::to_string(count.nodes), std::to_string(count.gpus)};
                };
                print_rows({{"", "NODES", "GPUS"},
                            row("Delivered", fleet.delivered),
                            row("Healthy", fleet.healthy),
                            row("Reserved", fleet.reserved),
                            row("Active", fleet.active)});
              });
}

}  // namespace

std::vector<Command> admin_sales_commands() {
  const Option org = argument("ORG", "The organisation's name or id");
  return {offer_commands(),

          {"credit",
           "Show, add or take away prepaid credit",
           {org,
            {"AMOUNT", "", "Such as 500 or -20.50; leave it out to see the balance"},
            {"--note", "TEXT", "A reason, which the customer can read"},
            json_flag()},
           admin(&credit)},
          invoice_commands(org),
          lease_admin_commands(),
          {"capacity", "Count the fleet's nodes and GPUs", {json_flag()}, admin(&capacity)},
          key_commands(Role::operator_, "Manage operator keys", {},
                       [](const Given&) { return "/operator/v1/api-keys"; })};
}

}  // namespace sublet::cli
