// sublet admin offers
#include <set>
#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "planning/rating.hpp"

namespace sublet::cli {
namespace {

using protocol::Offer;

std::string offer_path(const Given& given, std::string_view more = {}) {
  return path_to("/operator/v1/offers", given.text("ID"), more);
}

void print_offer(const Offer& offer) {
  print_line(fmt::format("{} is {} at {} {} a GPU-hour. GPUs free for it now: {}.", offer.id,
                         offer.on_sale ? "on sale" : "withdrawn", offer.price_per_gpu_hour,
                         offer.currency, offer.available_gpus));
  for (const std::string& line : more_terms_of(offer)) print_line("  " + line);
  if (is_share(offer.isolation) && offer.sizes.empty())
    tell(fmt::format("No node sells `{}` on that GPU yet. `sublet gpu-check` on a node is the way.",
                     name_of(offer.isolation)));
}

// Each is TERM=PRICE, or all are the one word "none".
Result<std::optional<std::vector<protocol::TermPrice>>> terms_from(const Given& given) {
  if (!given.has("--term")) return std::nullopt;
  std::vector<protocol::TermPrice> terms;
  for (const std::string& entry : given.all("--term")) {
    if (entry == "none") continue;
    const auto parts = text::split(entry, '=');
    if (parts.size() != 2) return invalid("--term: write it like 7d=2.10");
    terms.push_back({TRY(about("--term", protocol::parse_term(parts[0]))),
                     TRY(about("--term", Money::parse(parts[1])))});
  }
  return terms;
}

Result<std::optional<std::vector<protocol::MeterPrice>>> meters_from(const Given& given) {
  if (!given.has("--meter")) return std::nullopt;
  std::vector<protocol::MeterPrice> meters;
  for (const std::string& entry : given.all("--meter")) {
    if (entry == "none") continue;
    const auto named = text::split(entry, '='), rest = text::split(named.back(), ','),
               priced = text::split(rest[0], '/');
    if (named.size() != 2 || rest.size() > 2 || priced.size() != 2)
      return invalid(
          "--meter: write it like egress=0.02/GB, or egress=0.02/GB,1000 to include 1000 a month");
    protocol::MeterPrice& meter = meters.emplace_back(
        protocol::Item(), TRY(about("--meter", Money::parse(priced[0]))), std::string(priced[1]));
    TRY(about("--meter", shape_of<protocol::Item>().from_text(&meter.meter, named[0])));
    if (rest.size() == 2)
      meter.included = TRY(about("--meter", shapes::parse_integer(rest[1], 0, INT64_MAX)));
  }
  return meters;
}

// What `create` and `set` both take.
Result<protocol::OfferChange> change_from(const Given& given) {
  protocol::OfferChange change{.price_per_gpu_hour = TRY(given.get<Money>("--price")),
                               .disk_gib_per_gpu = TRY(given.get<int64_t>("--disk-gib")),
                               .on_sale = TRY(given.get<bool>("--on-sale")),
                               .billed_by = TRY(given.get<protocol::BillingUnit>("--billed-by")),
                               .lends_idle_time = TRY(given.get<bool>("--lend-idle-time")),
                               .terms = TRY(terms_from(given)),
                               .meters = TRY(meters_from(given)),
                               .effective_at = TRY(given.get<Time>("--effective")),
                               .lot = TRY(given.get<int64_t>("--lot")),
                               .terms_only = TRY(given.get<bool>("--terms-only")),
                               .early_end = TRY(given.get<Percent>("--early-end")),
                               .confirm_prices = given.has("--confirm-prices")};
  if (const auto fee = TRY(given.get<Money>("--setup-fee")))
    change.setup_fee = {TRY(given.get("--setup-fee-name")).value_or("Onboarding"), *fee};
  if (given.has("--objective") || given.has("--credit") || given.has("--credit-cap")) {
    const auto credit = TRY(given.get<Percent>("--credit"));
    if (!given.has("--objective") && credit != Percent())
      return invalid("a service level needs --objective; --credit 0 removes it");
    change.service_level = {TRY(given.get<Percent>("--objective")).value_or(Percent()),
                            credit.value_or(Percent::all()),
                            TRY(given.get<Percent>("--credit-cap")).value_or(Percent::all())};
  }
  if (given.has("--pilot-until") != given.has("--pilot-cap"))
    return invalid("a pilot needs both --pilot-until and --pilot-cap");
  if (given.has("--pilot-cap"))
    change.pilot = {*TRY(given.get<Time>("--pilot-until")), *TRY(given.get<Money>("--pilot-cap"))};
  return change;
}

Result<> create(Api& api, const Given& given) {
  const protocol::OfferChange read = TRY(change_from(given));
  const protocol::NewOffer offer{given.text("ID"),
                                 given.text("--gpu"),
                                 *read.price_per_gpu_hour,
                                 read.disk_gib_per_gpu,
                                 TRY(given.get<protocol::Isolation>("--isolation")),
                                 read.billed_by,
                                 read.lends_idle_time,
                                 read.terms.value_or(std::vector<protocol::TermPrice>()),
                                 read.meters.value_or(std::vector<protocol::MeterPrice>()),
                                 read.setup_fee,
                                 read.lot,
                                 read.terms_only.value_or(false),
                                 read.early_end,
                                 TRY(given.get("--private-to")),
                                 read.pilot,
                                 read.confirm_prices,
                                 read.service_level,
                                 TRY(given.get<protocol::Product>("--product")),
                                 given.has("--one-tenant-per-host")};
  return show(given, api.send<Offer>("POST", "/operator/v1/offers", offer), &print_offer);
}

// When each version begins, but for those that a later one cancelled.
Result<std::set<Time>> price_changes(Api& api, const Given& given) {
  std::set<Time> begins;
  const auto versions = TRY(api.list<protocol::PriceVersion>(offer_path(given, "/prices")));
  for (const auto& each : versions.items) {
    begins.erase(begins.lower_bound(each.effective_at), begins.end());
    begins.insert(each.effective_at);
  }
  return begins;
}

Result<> change(Api& api, const Given& given) {
  const protocol::OfferChange wanted = TRY(change_from(given));
  const std::set<Time> before = TRY(price_changes(api, given));
  TRY(show(given, api.send<Offer>("PATCH", offer_path(given), wanted), &print_offer));
  const std::set<Time> after = TRY(price_changes(api, given));
  for (const Time time : before) {
    if (!after.contains(time))
      tell(fmt::format("This cancels the prices that were to begin at {} UTC.", clock_time(time)));
  }
  if (given.has("--effective"))
    tell("Those are today's prices. `sublet admin offers prices` shows what is to come.");
  return {};
}

Result<> history(Api& api, const Given& given) {
  return show_list(
      given, api.list<protocol::PriceVersion>(offer_path(given, "/prices")),
      {"VERSION", "FROM (UTC)", "PER GPU-HOUR", "ALSO"}, "",
      [](const protocol::PriceVersion& each) -> Row {
        const auto& [price, terms, meters, fee] = each.prices;
        return {
            std::to_string(each.version), clock_time(each.effective_at), price.text(),
            text::join(more_terms_of({.terms = terms, .meters = meters, .setup_fee = fee}), "; ")};
      });
}

}  // namespace

Command admin_offers_command() {
  constexpr Option::Kind kRequired = Option::Kind::required, kRepeated = Option::Kind::repeated;
  const Option id = argument("ID", "The name that customers order by");
  const auto with_terms = [](std::vector<Option> options) {
    options.insert(
        options.end(),
        {{"--term", "TERM=PRICE",
          "A GPU-hour's price on 3d, 7d, 30d, monthly, reserved or interruptible; or none",
          kRepeated},
         {"--terms-only", "true|false", "Do not sell it on demand"},
         {"--objective", "PERCENT",
          "The part of each month in which a lease is to have no outage, such as 99.9"},
         {"--credit", "PERCENT", "Of its price, for each second of outage beyond that (100)"},
         {"--credit-cap", "PERCENT",
          "Of what its GPU time has cost, which its credits do not pass (100)"},
         {"--early-end", "PERCENT", "What ending a term early costs, of the rest of it (100)"},
         {"--meter", "METER=PRICE/UNIT[,INCLUDED]", "Such as egress=0.02/GB,1000; or none",
          kRepeated},
         {"--setup-fee", "AMOUNT", "Charged once to each customer"},
         {"--setup-fee-name", "TEXT", "What invoices call it (Onboarding)"},
         {"--lot", "N", "Sell GPUs in multiples of this (1)"},
         {"--pilot-until", "TIME", "For a private offer: when its leases stop"},
         {"--pilot-cap", "AMOUNT", "And the most that it may cost"},
         {"--billed-by", "second|minute", "By the minute, each run is rounded up (second)"},
         {"--lend-idle-time", "true|false",
          "Whether a share may use its neighbours' idle time (true)"},
         {"--disk-gib", "N", "Disk for each GPU (a share of the node's)"},
         flag("--confirm-prices", "Accept a price that is far off the others"),
         json_flag()});
    return options;
  };
  const auto admin = [](auto body) { return as(Role::operator_, body); };
  const std::string units =
      "The meters' units are storage GiB-month, egress GB, address address-hour, vcpu vCPU-hour "
      "and\nram GiB-hour.";
  return group(
      "offers", "Set what is for sale",
      {{"ls", "List offers", {json_flag()}, admin([](Api& api, const Given& given) {
          return show_offers(api, given, "/operator/v1/offers");
        })},
       {"create", "Put GPUs, or shares of them, on sale",
        with_terms({id,
                    {"--gpu", "MODEL", "Words in the GPU's name, such as H100", kRequired},
                    {"--price", "AMOUNT", "For one GPU for one hour", kRequired},
                    {"--isolation", "CLASS",
                     "dedicated (the default), or for shares mig, enforced, cooperative or team"},
                    {"--product", "pod|vm|metal", "What a customer gets (pod)"},
                    flag("--one-tenant-per-host", "For VMs: no two customers share a node"),
                    {"--private-to", "ORG", "Sell it to this customer alone"}}),
        admin(&create), units},
       {"set", "Change an offer; running leases keep their terms",
        with_terms({id,
                    {"--price", "AMOUNT", "For one GPU for one hour"},
                    {"--effective", "TIME", "When the new prices begin (now)"},
                    {"--on-sale", "true|false", "Withdraw it, or bring it back"}}),
        admin(&change), "--term and --meter each replace the whole list.\n" + units},
       {"prices", "List the versions of an offer's prices", {id, json_flag()}, admin(&history)}});
}

}  // namespace sublet::cli
