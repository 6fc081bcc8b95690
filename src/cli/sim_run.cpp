// sublet sim run
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "simulation/simulation.hpp"
#include "simulation/trace.hpp"

namespace sublet::cli {
namespace {

using simulation::Mode;
using simulation::Scenario;

Result<Scenario> scenario_from(const Given& given) {
  Scenario scenario;
  scenario.seed = TRY(given.get<int64_t>("--seed")).value_or(1);
  if (given.has("--rehearse")) scenario.mode = Mode::rehearsal;
  int64_t nodes = scenario.mode == Mode::stress ? 4 : 16;
  scenario.days = scenario.mode == Mode::stress ? 1 : 365;
  if (given.has("--faults")) {
    const std::string& file = given.text("--faults");
    scenario.mode = Mode::trace;
    scenario.trace = TRY(about(file, simulation::read_trace(TRY(read_input(file, 64 * kMiB)))));
    if (scenario.trace.empty()) return invalid("{} has no faults", file);
    nodes = std::ranges::max(scenario.trace, {}, &simulation::TracedFault::node).node + 1;
    scenario.days =
        (std::ranges::max(scenario.trace, {}, &simulation::TracedFault::from).from / 24h) + 1;
  }
  if (given.has("--fault-rate") && scenario.mode != Mode::rehearsal)
    return invalid("--fault-rate goes with --rehearse, and without --faults");
  scenario.days = TRY(given.get<int64_t>("--days")).value_or(scenario.days);
  scenario.nodes = TRY(given.get<int64_t>("--nodes")).value_or(nodes);
  scenario.spare_nodes =
      TRY(given.get<int64_t>("--spares"))
          .value_or(scenario.mode == Mode::stress ? scenario.nodes / 4 : scenario.nodes / 32);
  scenario.suppliers = TRY(given.get<int64_t>("--suppliers")).value_or(0);
  scenario.demand = TRY(given.get<Percent>("--demand")).value_or(scenario.demand);
  scenario.price = TRY(given.get<Money>("--price")).value_or(scenario.price);
  scenario.faults_per_1000_node_days =
      TRY(given.get<Decimal>("--fault-rate")).value_or(scenario.faults_per_1000_node_days);
  auto& [objective, credit, cap] = scenario.service_level;
  objective = TRY(given.get<Percent>("--objective")).value_or(objective);
  credit = TRY(given.get<Percent>("--credit")).value_or(credit);
  cap = TRY(given.get<Percent>("--credit-cap")).value_or(cap);
  if (Result<> sound = simulation::check(scenario); !sound)
    return invalid("--{}", sound.error().detail);
  return scenario;
}

void print_outcome(const Scenario& scenario, const simulation::Outcome& outcome) {
  const simulation::Injected& injected = outcome.injected;
  std::vector<std::string> repairs;
  repairs.reserve(outcome.repairs.size());
  for (const auto& [result, count] : outcome.repairs)
    repairs.push_back(fmt::format("{} {}", count, result));
  std::vector<Row> rows{
      {"Simulated",
       fmt::format("{} of {}, {} spare, from seed {}", text::count_of(scenario.days, "day"),
                   text::count_of(scenario.nodes, "node"), scenario.spare_nodes, scenario.seed)},
      {"Leases",
       fmt::format("{}; {} more found no room", outcome.leases, outcome.operations.refused_orders)},
      {"Revenue", fmt::format("{} for {} GPU-hours, {}% of the healthy ones", outcome.revenue,
                              outcome.paid_gpu_hours, outcome.operations.occupancy)},
      {"Service credits",
       fmt::format("{}, already taken off; {} GPU-hours of outage were not billed",
                   outcome.service_credits, outcome.outage_gpu_hours)},
      {"Hardware faults", fmt::format("{}; {} GPU-hours were off sale for them", outcome.faults,
                                      outcome.repair_gpu_hours)},
      {"Repairs", repairs.empty() ? "none" : text::join(repairs, ", ")},
      {"Spares", fmt::format("{} GPU-hours; {}, and {} of over an hour", outcome.spare_gpu_hours,
                             text::count_of(outcome.replacements, "replacement"),
                             text::count_of(outcome.long_outages, "outage"))},
      {"Invoices verified", std::to_string(outcome.invoices_verified)}};
  if (scenario.mode == Mode::stress)
    rows.push_back({"Injected",
                    fmt::format("{} server and {} agent crashes, {} partitions, {} skewed clocks; "
                                "{} lost, {} repeated and {} reordered messages",
                                injected.server_crashes, injected.agent_crashes,
                                injected.partitions, injected.skewed_clocks, injected.lost_messages,
                                injected.repeated_messages, injected.reordered_messages)});
  if (const simulation::Trade& trade = outcome.trade; scenario.suppliers > 0) {
    rows.push_back(
        {"Suppliers' nodes", fmt::format("{} joined, {} vanished and {} left", trade.nodes_joined,
                                         trade.nodes_vanished, trade.nodes_left)});
    rows.push_back(
        {"Their trade",
         fmt::format("{}, {} by auction; {} charged, {} earned and {} in fees; {} verified",
                     text::count_of(trade.leases, "lease"), trade.auction_leases,
                     fine_amount(trade.charged), fine_amount(trade.earned), fine_amount(trade.fees),
                     text::count_of(trade.payouts_verified, "payout"))});
  }
  rows.push_back({"Digest", outcome.digest});
  if (outcome.violations.empty())
    rows.push_back({"Promises", scenario.suppliers > 0 ? "all six held, and the market's two"
                                                       : "all six held"});
  for (const simulation::Violation& violation : outcome.violations)
    rows.push_back({"BROKEN", fmt::format("{} at {}: {}", name_of(violation.promise),
                                          clock_time(violation.at), violation.detail)});
  print_rows(rows);
}

Result<> simulate(const Given& given) {
  const Scenario scenario = TRY(scenario_from(given));
  const auto keep = TRY(given.get("--keep"));
  if (keep && host::exists(*keep)) return invalid("--keep: {} is already there", *keep);
  const auto connection = TRY(store::connect_sqlite(":memory:", store::Access::read_write));
  const Result<simulation::Outcome> outcome = simulation::run(scenario, *connection);
  TRY(show(given, outcome,
           [&](const simulation::Outcome& each) { print_outcome(scenario, each); }));
  if (keep) TRY(connection->query("VACUUM INTO ?", store::Row{*keep}));
  if (outcome->violations.empty()) return {};
  return fail(ErrorKind::conflict, "promise_broken",
              "a promise was broken; the same options give the same run again");
}

}  // namespace

Command sim_command() {
  return group("sim", "Simulate a cloud, or a fault in the demo",
               {{"run",
                 "Run the real control code through simulated time, and check the six promises",
                 {{"--seed", "N", "All that happens comes from it (1)"},
                  {"--days", "N", "Up to 700 (1; 365 in a rehearsal; a trace's own)"},
                  {"--nodes", "N",
                   "Of eight GPUs, up to 2000 (4; 16 in a rehearsal; those that a trace names)"},
                  flag("--rehearse", "Have only hardware faults, at a real fleet's rate"),
                  {"--faults", "FILE", "Replay a trace of real faults, on whole-node leases"},
                  {"--fault-rate", "N", "In a rehearsal, for each 1,000 node-days (4.2)"},
                  {"--spares", "NODES", "Kept off sale (one in 32; one in 4 under stress)"},
                  {"--suppliers", "N", "Who come and go with a node each, up to 200 (0)"},
                  {"--demand", "PERCENT", "Of the fleet, that customers ask for (85)"},
                  {"--price", "AMOUNT", "For a GPU-hour (2.40)"},
                  {"--objective", "PERCENT", "The offers' service level (99.9)"},
                  {"--credit", "PERCENT", "Of the price, for outage beyond it (100)"},
                  {"--credit-cap", "PERCENT", "Of a lease's cost (30)"},
                  {"--keep", "FILE", "Save its SQLite database there"},
                  json_flag()},
                 &simulate,
                 "Unless told otherwise it is a stress test, with crashes, partitions, bad "
                 "messages, skewed clocks and\n"
                 "a fault on each node twice a day. The exit status is 1 if a promise was "
                 "broken.\n\nExample:\n"
                 "  sublet sim run --rehearse --nodes 64 --spares 2 --price 2.10"},
                sim_fault_command()});
}

}  // namespace sublet::cli
