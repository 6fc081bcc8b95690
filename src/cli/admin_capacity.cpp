// sublet admin: capacity, reconcile and economics
#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/outlook.hpp"
#include "cli/tables.hpp"
#include "protocol/capacity.hpp"
#include "protocol/fleet.hpp"

namespace sublet::cli {
namespace {

std::string hundredths(Decimal number) { return number.value.rounded(2).text(0); }

void print_counts(const protocol::Capacity& fleet) {
  const auto row = [](const char* name, protocol::CapacityCount count) -> Row {
    return {name, std::to_string(count.nodes), std::to_string(count.gpus)};
  };
  print_rows({{"", "NODES", "GPUS"},
              row("Delivered", fleet.delivered),
              row("Healthy", fleet.healthy),
              row("Reserved", fleet.reserved),
              row("Active", fleet.active)});
}

void print_accounts(const protocol::CapacityAccounts& accounts) {
  for (const auto& [key, name, now, whole, steps] : accounts.groups) {
    print_line(fmt::format("{}, from {} to {} UTC: {} paid occupancy", name, clock_time(whole.from),
                           clock_time(whole.to), percent_text(whole.paid_occupancy)));
    std::vector<Row> rows{{"", "NODES NOW", "GPUS NOW", "AVERAGE GPUS"}};
    using protocol::CapacityFigures;
    for (const auto& [label, level] : {std::pair{"  Delivered", &CapacityFigures::delivered},
                                       {"  Healthy", &CapacityFigures::healthy},
                                       {"  Reserved", &CapacityFigures::reserved},
                                       {"  Active", &CapacityFigures::active}}) {
      rows.push_back({label, (now.*level).nodes.text(), (now.*level).gpus.text(),
                      hundredths((whole.*level).gpus)});
    }
    print_rows(rows);
    rows.clear();
    for (const auto& [use, hours] : whole.uses)
      rows.push_back({"  " + use, hundredths(hours) + " GPU-hours"});
    print_rows(rows);
    print_line("");
  }
}

Result<> capacity(Api& api, const Given& given) {
  net::Form query = query_from(given, {"from", "to", "by", "step", "org", "region"});
  if (given.has("--gpu")) query["gpu_model"] = given.text("--gpu");
  if (given.has("--csv"))
    return save_download(
        given, TRY(api.fetch("GET", "/operator/v1/capacity/accounts.csv?" + net::encode(query))));
  if (query.empty())
    return show(given, api.get<protocol::Capacity>("/operator/v1/capacity"), &print_counts);
  return show(
      given,
      api.get<protocol::CapacityAccounts>("/operator/v1/capacity/accounts?" + net::encode(query)),
      &print_accounts);
}

Result<> reconcile(Api& api, const Given& given) {
  const auto result = TRY(
      api.send<protocol::Reconciliation>("POST", "/operator/v1/reconciliations",
                                         protocol::NewReconciliation{TRY(given.get<Time>("DAY"))}));
  TRY(show(
      given, Result<protocol::Reconciliation>(result), [](const protocol::Reconciliation& day) {
        print_line(fmt::format("On {}, {} GPU-hours were active and {} were billed.",
                               format_date(day.day), day.active_gpu_hours, day.billed_gpu_hours));
        std::vector<Row> rows{{"FINDING", "FROM (UTC)", "FOR", "RECORDED AS", "LEASE", "GPU"}};
        for (const protocol::Finding& each : day.findings) {
          rows.push_back({std::string(name_of(each.kind)), clock_time(each.from),
                          elapsed((each.to - each.from) / 1s),
                          each.use ? std::string(name_of(*each.use)) : "", each.lease.text(),
                          each.gpu.value_or("")});
        }
        if (!day.findings.empty()) print_rows(rows);
      }));
  return result.flagged == 0 ? Result<>()
                             : fail(ErrorKind::conflict, "flagged", "the day has {}",
                                    text::count_of(result.flagged, "finding"));
}

Result<> economics(Api& api, const Given& given) {
  return show(
      given,
      api.get<protocol::Economics>("/operator/v1/economics?" +
                                   net::encode(query_from(given, {"from", "to"}))),
      [](const protocol::Economics& live) {
        print_line(fmt::format(
            "Measured from {} to {} UTC: {} GPU-hours were delivered, and {} were paid for.",
            clock_time(live.from), clock_time(live.to), hundredths(live.delivered_gpu_hours),
            hundredths(live.paid_gpu_hours)));
        print_line("A month at those rates:");
        print_line("");
        print_outlook(live.plan, live.outlook);
        if (live.plan.costs.empty())
          tell("No costs are saved, so all revenue shows as profit; see `sublet admin import`.");
      });
}

}  // namespace

std::vector<Command> admin_capacity_commands() {
  const Option from{"--from", "TIME", "A date or an RFC 3339 time (30 days ago)"},
      to{"--to", "TIME", "Not included (now)"};
  return {{"capacity",
           "Count nodes and GPUs; with any option, account for their hours",
           {{"--by", "GROUP", "fleet, org, project, region or gpu_model"},
            from,
            to,
            {"--step", "day|hour", "For --csv and --json (day)"},
            {"--org", "ORG", "Only this customer's"},
            {"--region", "REGION", "Only this region's"},
            {"--gpu", "MODEL", "Only this model's"},
            flag("--csv", "Print CSV, with a row for each step"),
            json_flag()},
           as(Role::operator_, &capacity)},
          {"reconcile",
           "Compare a day's bill with its capacity accounts",
           {{"DAY", "", "A UTC date (yesterday)"}, json_flag()},
           as(Role::operator_, &reconcile),
           "Exits with 1 if any time was active but unbilled, or billed but inactive."},
          {"economics",
           "Work out the fleet's margin, at its measured rates",
           {from, to, json_flag()},
           as(Role::operator_, &economics)}};
}

}  // namespace sublet::cli
