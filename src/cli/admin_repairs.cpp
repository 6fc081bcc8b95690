// sublet admin repairs, baselines and operations
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/tables.hpp"
#include "cli/wishes.hpp"
#include "net/http.hpp"
#include "protocol/repairs.hpp"

namespace sublet::cli {
namespace {

using protocol::Repair;

constexpr std::string_view kRepairs = "/operator/v1/repairs";

std::string state_of(const Repair& repair) {
  return fmt::format("{}{}", repair.outcome ? name_of(*repair.outcome) : name_of(repair.state),
                     repair.overdue ? " (overdue)" : "");
}

void print_repair(const Repair& repair) {
  std::vector<Row> rows{{"Repair", repair.id.text()},
                        {"Node", repair.node_name + (repair.simulated ? " (simulated)" : "")},
                        {"Part", fmt::format("{} {}", name_of(repair.component), repair.device)}};
  if (repair.serial) rows.push_back({"Serial", *repair.serial});
  rows.push_back({"Why", repair.summary});
  rows.push_back({"State", state_of(repair) + (repair.waits_for ? ": " + *repair.waits_for : "")});
  if (repair.reference) rows.push_back({"Reference", *repair.reference});
  for (const protocol::RepairFault& fault : repair.faults)
    rows.push_back(
        {"Fault", fmt::format("{} at {}, {}{}", fault.detail, clock_time(fault.at),
                              text::count_of(fault.count, "time"), fault.over ? ", over" : "")});
  print_rows(rows);
  rows.clear();
  for (const protocol::RepairEntry& entry : repair.log)
    rows.push_back({clock_time(entry.at), entry.message});
  print_line("");
  print_rows(rows);
  for (const protocol::GpuTest& test : repair.tests) print_test(test);
}

Result<> list_repairs(Api& api, const Given& given) {
  const net::Form query = query_from(given, {"node", "gpu"});
  const bool all = given.has("--all") || given.has("--gpu");
  return show_list(
      given, api.list<Repair>(fmt::format("{}?open={}&{}", kRepairs, !all, net::encode(query))),
      {"NODE", "PART", "STATE", "SINCE (UTC)", "WHY", "ID"},
      all ? "There have been no repairs." : "No repair is open.", [](const Repair& repair) -> Row {
        return {
            repair.node_name,
            fmt::format("{} {}", name_of(repair.component), repair.serial.value_or(repair.device)),
            state_of(repair),
            clock_time(repair.fault_at),
            repair.summary,
            repair.id.text()};
      });
}

Command action_command(protocol::RepairVerb verb, std::string summary) {
  return {std::string(name_of(verb)),
          std::move(summary),
          {argument("ID", "From `repairs ls`"),
           {"--note", "TEXT", "For the repair's log"},
           {"--reference", "TEXT", "The vendor's case number, or your own"},
           json_flag()},
          as(Role::operator_, [verb](Api& api, const Given& given) -> Result<> {
            return show(given,
                        api.send<Repair>("POST", path_to(kRepairs, given.text("ID"), "/actions"),
                                         protocol::RepairAction{verb, TRY(given.get("--note")),
                                                                TRY(given.get("--reference"))}),
                        &print_repair);
          })};
}

Command automation_command(bool halted) {
  return {halted ? "halt" : "resume",
          halted ? "Stop automatic resets, reboots and replacements" : "Let them go on again",
          {json_flag()},
          as(Role::operator_, [halted](Api& api, const Given& given) {
            return show(given,
                        api.send<protocol::Automation>("PUT", "/operator/v1/automation",
                                                       protocol::AutomationChange{halted}),
                        [](const protocol::Automation& now) {
                          print_line(now.halted ? "Automatic repairs are halted."
                                                : "Automatic repairs are running.");
                        });
          })};
}

void print_baseline(const protocol::Baseline& pool) {
  const auto& [driver, firmware, os, kernel] = pool.versions;
  print_line(fmt::format("{} in {}, {}: driver {}, firmware {}, OS {}, kernel {}{}", pool.gpu_model,
                         pool.region, text::count_of(pool.nodes, "node"), driver.value_or("any"),
                         firmware.value_or("any"), os.value_or("any"), kernel.value_or("any"),
                         pool.rollout ? ". It is being rolled out" : ""));
  for (const protocol::Drift& drift : pool.drifted)
    print_line(fmt::format("  {}: {}", drift.node_name, drift.detail));
}

Result<> set_baseline(Api& api, const Given& given) {
  protocol::NewBaseline wanted{TRY(given.get("--region")).value_or("default"),
                               given.text("MODEL"),
                               {TRY(given.get("--driver")), TRY(given.get("--firmware")),
                                TRY(given.get("--os")), TRY(given.get("--kernel"))}};
  if (given.has("--roll-out") || given.has("--at-once") || given.has("--notice"))
    wanted.rollout = {TRY(given.get<int64_t>("--at-once")).value_or(1),
                      TRY(given.get<Duration>("--notice")).value_or(24h)};
  return show(given, api.send<protocol::Baseline>("PUT", "/operator/v1/baselines", wanted),
              &print_baseline);
}

std::string describe_timing(const protocol::Timing& timing) {
  const auto span = [](int64_t millis) {
    return millis < 10'000 ? fmt::format("{} ms", millis) : elapsed(millis / 1000);
  };
  if (timing.count == 0) return "none";
  return fmt::format("median {}, 95th percentile {}, of {}", span(*timing.median_ms),
                     span(*timing.p95_ms), timing.count);
}

void print_operations(const protocol::Operations& figures) {
  std::vector<Row> rows{
      {"Period", fmt::format("{} to {} UTC", clock_time(figures.from), clock_time(figures.to))},
      {"Provisioning time", describe_timing(figures.provisioning)},
      {"Healthy capacity", fmt::format("{}%", figures.healthy_capacity)},
      {"Occupancy", fmt::format("{}%", figures.occupancy)},
      {"Failed allocations",
       fmt::format("{} refused and {} failed to start, of {}", figures.refused_orders,
                   figures.failed_starts, figures.orders)},
      {"Time to detect", describe_timing(figures.time_to_detect)},
      {"Time to restore", describe_timing(figures.time_to_restore)},
      {"Time to repair", describe_timing(figures.time_to_repair)},
      {"Service credits",
       fmt::format("{} {}", fine_amount(figures.service_credits), figures.currency)},
      {"Support", fmt::format("{} hours for each customer", figures.support_hours_per_customer)},
      {"Invoice disputes",
       fmt::format("{} on {}; {} open", figures.disputes,
                   text::count_of(figures.invoices, "invoice"), figures.open_disputes)},
      {"Automatic repairs", figures.automation.halted
                                ? "halted. " + figures.automation.reason.value_or("")
                                : "running"}};
  for (const auto& [state, count] : figures.open_repairs)
    rows.push_back({"Repairs: " + state, std::to_string(count)});
  print_rows(rows);
}

Command repairs_group() {
  using enum protocol::RepairVerb;
  const auto admin = [](auto body) { return as(Role::operator_, body); };
  const Option id = argument("ID", "From `repairs ls`");
  return group(
      "repairs", "Follow faulty parts back to sale",
      {{"ls",
        "List the open repairs",
        {flag("--all", "Closed ones too"),
         {"--node", "NODE", "Only this node's"},
         {"--gpu", "SERIAL", "A card's whole history, by serial number or UUID"},
         json_flag()},
        admin(&list_repairs)},
       {"show",
        "Show a repair, with its log and its tests",
        {id, json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given, api.get<Repair>(path_to(kRepairs, given.text("ID"))), &print_repair);
        })},
       {"bundle",
        "Print the evidence of its fault",
        {id},
        admin([](Api& api, const Given& given) -> Result<> {
          const std::string bundle =
              TRY(api.fetch("GET", path_to(kRepairs, given.text("ID"), "/bundle")));
          for (const std::string_view line : text::split(bundle, '\n')) print_line(line);
          return {};
        })},
       {"open",
        "Take a GPU off sale until it passes validation",
        {argument("NODE", "Its name or id"),
         argument("GPU", "Its number or UUID"),
         {"--note", "TEXT", "Why", Option::Kind::required},
         {"--action", "NAME", "What comes first: none, reset_gpu, reboot_node or inspect (none)"},
         json_flag()},
        admin([](Api& api, const Given& given) -> Result<> {
          return show(given,
                      api.send<Repair>(
                          "POST", path_to("/operator/v1/nodes", given.text("NODE"), "/repairs"),
                          protocol::NewRepair{given.text("GPU"), given.text("--note"),
                                              TRY(given.get<protocol::Remedy>("--action"))}),
                      &print_repair);
        })},
       action_command(proceed, "End a repair's wait; healthy neighbours still get their notice"),
       action_command(validate, "Say that the part has been mended, and have it validated"),
       action_command(rma, "Stop the attempts, and mark the part for replacement"),
       action_command(retire, "Forget a GPU that has been taken out"),
       automation_command(true),
       automation_command(false)});
}

}  // namespace

std::vector<Command> admin_repair_commands() {
  return {repairs_group(),
          group("baselines", "The software that each pool's nodes must run",
                {{"ls",
                  "List baselines, and the nodes that differ",
                  {json_flag()},
                  as(Role::operator_,
                     [](Api& api, const Given& given) {
                       return show(
                           given,
                           api.get<protocol::Page<protocol::Baseline>>("/operator/v1/baselines"),
                           [](const protocol::Page<protocol::Baseline>& pools) {
                             if (pools.items.empty()) tell("No node has joined.");
                             std::ranges::for_each(pools.items, &print_baseline);
                           });
                     })},
                 {"set",
                  "Set a pool's baseline; with no versions, remove it",
                  {argument("MODEL", "Such as H100"),
                   {"--region", "NAME", "The pool's (default)"},
                   {"--driver", "VERSION", "Such as 590.48.01, or 590.*"},
                   {"--firmware", "VERSION", "Each GPU's VBIOS"},
                   {"--os", "NAME", "Such as \"debian 12\""},
                   {"--kernel", "VERSION", "As `uname -r` gives it"},
                   flag("--roll-out", "Upgrade the nodes in turn"),
                   {"--at-once", "N", "So many at a time (1)"},
                   {"--notice", "SPAN", "To each node's leases (1d)"},
                   json_flag()},
                  as(Role::operator_, &set_baseline),
                  "Without --roll-out, the nodes that differ go off sale at once."}}),
          {"operations",
           "Measure how well the cloud has been run",
           {{"--from", "TIME", "A date or a time (30 days ago)"},
            {"--to", "TIME", "The same (now)"},
            json_flag()},
           as(Role::operator_,
              [](Api& api, const Given& given) -> Result<> {
                return show(given,
                            api.get<protocol::Operations>("/operator/v1/operations?" +
                                                          TRY(period_query(given))),
                            &print_operations);
              })},
          outages_command(Role::operator_)};
}

}  // namespace sublet::cli
