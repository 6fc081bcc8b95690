#include "planning/economics.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

using protocol::CostCategory;

Percent percent(std::string_view text) { return must(Percent::parse(text)); }

// 10,080 hours a month, and 4,000 of capital recovery.
protocol::CapacityPlan small_plan() {
  return {14,
          720,
          percent("100"),
          percent("50"),
          percent("100"),
          money("2.50"),
          {{"Servers", CostCategory::capital, money("160000"), 36, percent("10")},
           {"Rack", CostCategory::facility, money("1040")},
           {"Power", CostCategory::variable, money("0.50")}}};
}

TEST(Economics, CountBillableHours) {
  const auto outlook =
      must(planning::outlook_of({64, 720, percent("97"), percent("70"), percent("95")}));
  EXPECT_EQ(outlook.installed_gpu_hours, 46'080);
  EXPECT_EQ(outlook.billable_gpu_hours, 29'724);
}

TEST(Economics, MatchAPlanWorkedOutByHand) {
  const auto outlook = must(planning::outlook_of(small_plan()));
  EXPECT_EQ(outlook.fixed_cost, money("5040"));
  EXPECT_EQ(outlook.cost_per_gpu_hour, money("1.50"));
  EXPECT_EQ(outlook.planned->profit, money("5040"));
  EXPECT_EQ(outlook.planned->margin, percent("40"));
  EXPECT_EQ(outlook.break_even_occupancy, percent("25"));
  EXPECT_EQ(outlook.margins.at(1).profit, money("-1008"));
}

TEST(Economics, FollowCashThroughAWeakYear) {
  protocol::CapacityPlan plan = small_plan();
  plan.weak_year = {percent("0"), percent("11"), percent("0"), money("170000")};
  const auto bought = must(planning::outlook_of(plan));
  // Each point of occupancy brings in 201.60 more than it costs, and the months have 66 in all.
  EXPECT_EQ(bought.cash.at(12).cash, money("10000") + money("13305.60") - money("12480"));
  EXPECT_EQ(bought.lowest_cash, money("10000") + money("3024") - money("6240"));
  plan.weak_year->capital_is_financed = true;
  EXPECT_EQ(must(planning::outlook_of(plan)).cash.at(12).cash,
            bought.cash[12].cash + money("160000") - money("48000"));
}

TEST(Economics, SayWhenNoOccupancyBreaksEven) {
  protocol::CapacityPlan plan = small_plan();
  plan.price_per_gpu_hour = money("0.50");
  EXPECT_FALSE(must(planning::outlook_of(plan)).break_even_occupancy);
  plan.price_per_gpu_hour = money("0.75");
  EXPECT_EQ(must(planning::outlook_of(plan)).break_even_occupancy, percent("200"));
  plan.occupancy = percent("0");
  EXPECT_FALSE(must(planning::outlook_of(plan)).cost_per_gpu_hour);
}

TEST(Economics, RefuseWhatCannotBe) {
  protocol::CapacityPlan plan = small_plan();
  plan.hours = 8760;
  EXPECT_THAT(refusal(planning::outlook_of(plan)), HasSubstr("one month's hours"));
  EXPECT_THAT(refusal(planning::outlook_of({1, 1, percent("101")})), HasSubstr("health: 101%"));
}

}  // namespace

}  // namespace sublet
