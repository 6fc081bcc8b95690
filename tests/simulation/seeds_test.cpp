#include "base/json.hpp"
#include "simulation/simulation.hpp"
#include "simulation/trace.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

using simulation::Mode;
using simulation::Outcome;

Outcome simulate(const simulation::Scenario& scenario) {
  return must(simulation::run(scenario,
                              *must(store::connect_sqlite(":memory:", store::Access::read_write))));
}

// By how many seeds they run. The sanitizers have time for one.
using Seeds = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(, Seeds, testing::Values(1, 200),
                         [](const auto& each) { return each.param == 1 ? "One" : "Many"; });

TEST_P(Seeds, KeepTheSixPromisesFromEachSeed) {
  std::map<std::string, int64_t> totals;
  for (int seed = 1; seed <= GetParam(); ++seed) {
    const Outcome outcome = simulate({.seed = static_cast<uint64_t>(seed), .spare_nodes = 1});
    EXPECT_EQ(json::print(outcome.violations), "[]") << "sublet sim run --seed " << seed;
    for (const auto& [name, count] :
         must(json::parse<std::map<std::string, int64_t>>(json::print(outcome.injected))))
      totals[name] += count;
    totals["faults"] += outcome.faults;
    totals["invoices"] += outcome.invoices_verified;
    totals["replacements"] += outcome.replacements;
    totals["credits"] += outcome.service_credits > Money() ? 1 : 0;
  }
  // A run in which nothing went wrong would prove nothing.
  for (const auto& [name, total] : totals) EXPECT_GE(total, GetParam() / 4) << name;
}

TEST_P(Seeds, SplitEachChargeAndSellNothingBelowAFloorAsSuppliersComeAndGo) {
  std::map<std::string, int64_t> totals;
  for (int seed = 1; seed <= std::max(GetParam() / 8, 1); ++seed) {
    const Outcome outcome =
        simulate({.seed = static_cast<uint64_t>(seed), .nodes = 1, .suppliers = 3});
    EXPECT_EQ(json::print(outcome.violations), "[]")
        << "sublet sim run --nodes 1 --suppliers 3 --seed " << seed;
    const simulation::Trade& trade = outcome.trade;
    EXPECT_EQ(trade.charged, trade.earned + trade.fees);
    for (const auto& [name, count] : {std::pair{"vanished", trade.nodes_vanished},
                                      {"left", trade.nodes_left},
                                      {"leases", trade.leases},
                                      {"bids", trade.auction_leases},
                                      {"payouts", trade.payouts_verified}})
      totals[name] += count;
  }
  for (const auto& [name, total] : totals) EXPECT_GE(total, GetParam() / 40) << name;
}

TEST(Simulations, GiveTheSameDigestFromTheSameSeedOnly) {
  const std::string digest = simulate({.seed = 7}).digest;
  EXPECT_EQ(simulate({.seed = 7}).digest, digest);
  EXPECT_NE(simulate({.seed = 8}).digest, digest);
}

TEST(Simulations, RehearseRevenueThatFollowsThePrice) {
  simulation::Scenario scenario{
      .days = 35, .nodes = 2, .mode = Mode::rehearsal, .faults_per_1000_node_days = {}};
  const Outcome cheap = simulate(scenario);
  scenario.price = money("4.80");
  const Outcome dear = simulate(scenario);
  EXPECT_EQ(json::print(cheap.violations), "[]");
  EXPECT_EQ(cheap.faults, 0);
  EXPECT_GT(cheap.invoices_verified, 3);
  EXPECT_NEAR(
      static_cast<double>(dear.revenue.count(0)) / static_cast<double>(cheap.revenue.count(0)), 2,
      0.4);
}

TEST(Traces, AreReplayedAndRefusedWithTheCause) {
  const auto event = [](const char* node, const char* days, const char* edge, const char* kind) {
    return fmt::format(
        R"({{"node_id": "{}", "event_time": {}, "event_type": "fault_{}", "fault_type": {{"Class": "{}", "Desc": "Lost"}}}})",
        node, days, edge, kind);
  };
  const auto trace = must(simulation::read_trace(
      fmt::format("[{},{},{}]", event("a", "2.25", "end", "GPU"), event("a", "0.5", "start", "GPU"),
                  event("b", "1", "start", "Fan"))));
  ASSERT_THAT(trace, SizeIs(2));
  EXPECT_EQ(trace[0].to - trace[0].from, 42h);
  const Outcome outcome = simulate({.days = 3, .nodes = 3, .mode = Mode::trace, .trace = trace});
  EXPECT_EQ(outcome.faults, 2);
  EXPECT_EQ(json::print(outcome.violations), "[]");

  EXPECT_THAT(refusal(simulation::check({.nodes = 1, .trace = trace})),
              HasSubstr("the trace has faults on 2"));
  EXPECT_THAT(refusal(simulation::read_trace("[" + event("a", "1", "end", "GPU") + "]")),
              HasSubstr("none of its type has begun"));
  EXPECT_THAT(refusal(simulation::read_trace("[" + event("a", "-1", "start", "GPU") + "]")),
              HasSubstr("[0]: event_time"));
}

}  // namespace
}  // namespace sublet
