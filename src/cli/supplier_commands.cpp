// sublet supplier, and sublet admin suppliers
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/owned_commands.hpp"
#include "cli/wishes.hpp"
#include "protocol/payouts.hpp"
#include "protocol/suppliers.hpp"

namespace sublet::cli {
namespace {

using protocol::SuppliedNode;
using protocol::Supplier;

const Row kSupplierHeading{"SUPPLIER", "STATE",   "TAKE RATE", "NODES",
                           "HELD",     "PAYABLE", "PAID",      "ORG"};

Row supplier_row(const Supplier& supplier) {
  return {
      supplier.name,
      fmt::format("{}{}", name_of(supplier.state), supplier.reason ? ": " + *supplier.reason : ""),
      fmt::format("{}%", supplier.take_rate),
      std::to_string(supplier.nodes),
      fine_amount(supplier.held),
      fine_amount(supplier.payable),
      supplier.paid.text(2),
      supplier.org.text()};
}

std::string price_or_dash(const std::optional<Money>& price) {
  return price ? price->text(2) : "-";
}

std::string sale_of(const SuppliedNode& node) {
  return node.off_sale_reasons.empty() ? "yes" : "no: " + text::join(node.off_sale_reasons, "; ");
}

const Row kSuppliedHeading{"NAME",  "SUPPLIER", "GPUS",        "LEASED", "VERIFIED",
                           "PRICE", "FLOOR",    "RELIABILITY", "ON SALE"};

Row supplied_row(const SuppliedNode& node) {
  const protocol::ListingTerms terms = node.listing.value_or(protocol::ListingTerms());
  return {
      node.name,
      node.supplier,
      fmt::format("{} × {}", node.claimed.gpus.value_or(0), node.claimed.gpu_model.value_or("")),
      fmt::format("{}", node.leased),
      std::string(name_of(node.verification.state)),
      price_or_dash(terms.price_per_gpu_hour),
      price_or_dash(terms.floor),
      fmt::format("{}%", node.reliability.score),
      sale_of(node)};
}

void print_supplied(const SuppliedNode& node) {
  if (node.join_command) {
    tell(fmt::format("Run this on {} within a day:", node.name));
    return print_line(*node.join_command);
  }
  const auto& [score, uptime, starts, hardware, latency, latency_ms] = node.reliability;
  std::vector<Row> rows{
      {"Node", fmt::format("{} ({}), in {}{}", node.name, node.id, node.region,
                           node.behind_nat ? ", behind NAT" : "")},
      {"Verification", node.verification.detail},
      {"On sale", sale_of(node)},
      {"GPUs leased", fmt::format("{}", node.leased)},
      {"Reliability", fmt::format("{}%, from uptime {}%, starts {}%, hardware {}% and latency {}%",
                                  score, uptime, starts, hardware, latency)}};
  if (const auto& terms = node.listing)
    rows.push_back(
        {"Terms", fmt::format("price {}, floor {}, with {} of notice",
                              price_or_dash(terms->price_per_gpu_hour), price_or_dash(terms->floor),
                              format_duration(*terms->notice))});
  if (node.leases_end_at) rows.push_back({"Leases end", clock_time(*node.leases_end_at) + " UTC"});
  print_rows(rows);
  print_line("");
  const protocol::HostFigures &claimed = node.claimed,
                              measured =
                                  node.verification.measured.value_or(protocol::HostFigures());
  rows = {{"", "CLAIMED", "MEASURED"},
          {"Model", claimed.gpu_model.value_or("-"), measured.gpu_model.value_or("-")}};
  using Figures = protocol::HostFigures;
  for (const auto& [label, figure] : {std::pair{"GPUs", &Figures::gpus},
                                      {"GPU memory, GB/s", &Figures::gpu_gb_per_s},
                                      {"Disk, MB/s", &Figures::disk_mb_per_s},
                                      {"Download, Mbit/s", &Figures::download_mbit},
                                      {"Upload, Mbit/s", &Figures::upload_mbit}})
    rows.push_back({label, claimed.*figure ? std::to_string(*(claimed.*figure)) : "-",
                    measured.*figure ? std::to_string(*(measured.*figure)) : "-"});
  print_rows(rows);
}

std::string supplied_path(const Given& given, std::string_view more) {
  return path_to("/v1/supplied-nodes", given.text("NODE"), more);
}

Result<> add_supplied(Api& api, const Given& given) {
  const protocol::NewSuppliedNode request{
      given.text("NODE"),
      given.text("--region"),
      given.has("--behind-nat"),
      {given.text("--model"), TRY(given.get<int64_t>("--gpus")),
       TRY(given.get<int64_t>("--gpu-speed")), TRY(given.get<int64_t>("--disk-speed")),
       TRY(given.get<int64_t>("--download")), TRY(given.get<int64_t>("--upload"))}};
  return show(given, api.send<SuppliedNode>("POST", "/v1/supplied-nodes", request),
              &print_supplied);
}

Result<> list_supplied(Api& api, const Given& given) {
  const protocol::ListingTerms terms{TRY(given.get<Money>("--price")),
                                     TRY(given.get<Money>("--floor")),
                                     TRY(given.get<protocol::Isolation>("--isolation")),
                                     TRY(time_from(given, "--from")),
                                     TRY(time_from(given, "--until")),
                                     TRY(given.get<Duration>("--notice"))};
  return show(given, api.send<SuppliedNode>("PUT", supplied_path(given, "/listing"), terms),
              &print_supplied);
}

Command supplied_nodes_command() {
  constexpr Option::Kind kRequired = Option::Kind::required;
  const Option node = argument("NODE", "Its name");
  const auto plain = [&](std::string name, std::string summary, std::string_view method,
                         std::string_view more) -> Command {
    return {std::move(name),
            std::move(summary),
            {node, json_flag()},
            as(Role::tenant, [=](Api& api, const Given& given) -> Result<> {
              return show(given,
                          json::parse<SuppliedNode>(TRY(api.fetch(
                              method, supplied_path(given, more), method == "POST" ? "{}" : ""))),
                          [&](const SuppliedNode& each) {
                            method == "DELETE" && more.empty()
                                ? print_line(each.name + " is removed.")
                                : print_supplied(each);
                          });
            })};
  };
  return group(
      "nodes", "Add your nodes, and put them on sale",
      {{"add",
        "Add a node, and print the command that joins it",
        {node,
         {"--model", "NAME", "Its GPUs, such as \"RTX 4090\"", kRequired},
         {"--gpus", "N", "How many it has", kRequired},
         {"--region", "NAME", "Where it is", kRequired},
         flag("--behind-nat", "Buyers cannot reach it directly"),
         {"--gpu-speed", "GB/S", "The memory bandwidth that you claim"},
         {"--disk-speed", "MB/S", "For sequential writes"},
         {"--download", "MBIT/S", "Its link's speed"},
         {"--upload", "MBIT/S", "The other way"},
         json_flag()},
        as(Role::tenant, &add_supplied)},
       list_command(Role::tenant, "/supplied-nodes", "supplied nodes", kSuppliedHeading,
                    &supplied_row),
       plain("show", "Show a node, with what was measured beside what was claimed", "GET", ""),
       {"sell",
        "Put a verified node on sale, or change its terms",
        {node,
         {"--price", "PRICE", "For a GPU-hour on demand"},
         {"--floor", "PRICE", "The least bid for an interruptible GPU-hour"},
         {"--isolation", "CLASS", "To sell shares (dedicated)"},
         {"--from", "TIME", "When it goes on sale (now)"},
         {"--until", "TIME", "When its leases are stopped (never)"},
         {"--notice", "SPAN", "Before a withdrawal stops a lease (the operator's least)"},
         json_flag()},
        as(Role::tenant, &list_supplied),
        "The terms take the place of all earlier ones. Leases that are running keep their prices."},
       plain("withdraw", "Take a node off sale, and give its leases notice", "DELETE", "/listing"),
       plain("verify", "Have a node verified again, once it is mended", "POST", "/verify"),
       plain("token", "Print a new command for a node that has not joined", "POST", "/token"),
       plain("rm", "Remove a node that has no leases", "DELETE", "")});
}

Result<> apply_to_supply(Api& api, const Given& given) {
  const protocol::SupplierApplication application{
      given.text("NAME"),
      {TRY(given.get("--payee")).value_or(given.text("NAME")), given.text("--account"),
       TRY(given.get("--bank-code"))}};
  return show_row(given, api.send<Supplier>("PUT", "/v1/supplier", application), kSupplierHeading,
                  &supplier_row);
}

Result<> show_price_guides(Api& api, const Given& given) {
  return show_list(given, api.list<protocol::PriceGuide>("/v1/market/prices"),
                   {"MODEL", "TIER", "LISTINGS", "LOW", "MEDIAN", "HIGH", "PAID", "IN USE",
                    "SUGGESTED", "FLOOR"},
                   "Nothing has been listed or sold yet.",
                   [](const protocol::PriceGuide& guide) -> Row {
                     return {guide.gpu_model,
                             std::string(name_of(guide.tier)),
                             std::to_string(guide.listings),
                             price_or_dash(guide.low),
                             price_or_dash(guide.median),
                             price_or_dash(guide.high),
                             price_or_dash(guide.paid),
                             guide.utilisation ? fmt::format("{}%", *guide.utilisation) : "-",
                             guide.suggested_price.text(2),
                             guide.suggested_floor.text(2)};
                   });
}

Result<> show_earnings(Api& api, const Given& given) {
  return show_list(
      given, api.get<protocol::Page<protocol::Earning>>("/v1/earnings?newest_first=true&limit=100"),
      {"FROM (UTC)", "TO", "KIND", "GPUS", "CHARGED", "FEE", "EARNED", "LEASE"},
      "Nothing has been earned yet.", [](const protocol::Earning& each) -> Row {
        return {clock_time(each.from),           clock_time(each.to),
                std::string(name_of(each.kind)), Eighths{each.gpu_eighths}.text(),
                fine_amount(each.gross),         fine_amount(each.fee),
                fine_amount(each.earned),        each.lease.text()};
      });
}

}  // namespace

Command supplier_command() {
  return group("supplier", "Sell your own GPUs through this operator",
               {{"apply",
                 "Apply to be a supplier, or change where payouts go",
                 {argument("NAME", "As buyers will see it"),
                  {"--account", "NUMBER", "An IBAN, or an account number", Option::Kind::required},
                  {"--bank-code", "CODE", "A BIC, a routing number or a sort code"},
                  {"--payee", "NAME", "The account's holder (NAME)"},
                  json_flag()},
                 as(Role::tenant, &apply_to_supply)},
                {"show",
                 "Show whether you are approved, and what you are owed",
                 {json_flag()},
                 as(Role::tenant,
                    [](Api& api, const Given& given) {
                      return show_row(given, api.get<Supplier>("/v1/supplier"), kSupplierHeading,
                                      &supplier_row);
                    })},
                supplied_nodes_command(),
                {"prices",
                 "Show going and suggested prices for each GPU model",
                 {json_flag()},
                 as(Role::tenant, &show_price_guides)},
                {"earnings",
                 "List your side of the last 100 charges",
                 {json_flag()},
                 as(Role::tenant, &show_earnings)}});
}

Command admin_suppliers_command() {
  const auto change = [](std::optional<protocol::SupplierState> state) {
    return as(Role::operator_, [state](Api& api, const Given& given) -> Result<> {
      return show_row(
          given,
          api.send<Supplier>("PATCH", path_to("/operator/v1/suppliers", given.text("ORG")),
                             protocol::SupplierChange{state, TRY(given.get("--reason")),
                                                      TRY(given.get<Percent>("--take-rate"))}),
          kSupplierHeading, &supplier_row);
    });
  };
  Command nodes = list_command(Role::operator_, "/supplied-nodes", "supplied nodes",
                               kSuppliedHeading, &supplied_row);
  nodes.name = "nodes";
  return group(
      "suppliers", "Approve and watch those who sell their GPUs here",
      {list_command(Role::operator_, "/suppliers", "suppliers", kSupplierHeading, &supplier_row,
                    {{"--state", "STATE", "Only those that are pending, approved or suspended"}}),
       nodes,
       {"approve",
        "Let a supplier add and list nodes",
        {org_argument(), json_flag()},
        change(protocol::SupplierState::approved)},
       {"suspend",
        "Withdraw a supplier's listings, and hold back its payouts",
        {org_argument(),
         {"--reason", "TEXT", "The supplier is told it", Option::Kind::required},
         json_flag()},
        change(protocol::SupplierState::suspended)},
       {"set",
        "Give a supplier a take rate of its own",
        {org_argument(),
         {"--take-rate", "PERCENT", "For leases that are ordered from now on",
          Option::Kind::required},
         json_flag()},
        change(std::nullopt)}});
}

}  // namespace sublet::cli
