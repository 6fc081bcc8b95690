// Each history is played through the real orders and meters, and each figure is worked out by hand.
#include "protocol/analytics.hpp"
#include "base/calendar.hpp"
#include "control/inference/figures.hpp"
#include "control/metering/takings.hpp"
#include "support/bazaar.hpp"

namespace sublet {
namespace {

class Analytics : public MarketTest {
 public:
  void SetUp() override { cloud.clock.advance(monday - cloud.clock.now()); }

  void go_to_week(int week) { cloud.run_until(monday + week * kWeek, kWeek); }
  // Up to the end of the last complete week.
  protocol::Analytics page(const std::string& query) {
    return cloud.admin.get<protocol::Analytics>(fmt::format(
        "/operator/v1/market/analytics?{}&to={}", query, format_time(cloud.clock.now() - 1s)));
  }
  static std::string shown(const std::optional<Decimal>& value) {
    return value ? value->text() : "-";
  }
  static std::vector<std::string> figures(const protocol::Analytics& page) {
    std::vector<std::string> all;
    all.reserve(page.figures.size());
    for (const protocol::Figure& each : page.figures)
      all.push_back(each.measure.key + " " + shown(each.value));
    return all;
  }
  static std::vector<std::string> rows(const protocol::Analytics& page, const std::string& table) {
    std::vector<std::string> all;
    for (const protocol::FigureRow& row :
         std::ranges::find(page.tables, table, &protocol::FigureTable::key)->rows) {
      all.push_back(row.label + ":");
      for (const auto& value : row.values) all.back() += " " + shown(value);
    }
    return all;
  }

  const Time monday = must(parse_time("2027-04-05T00:00:00Z"));
};
ON_BOTH_DATABASES(Analytics);

TEST_P(Analytics, H100sAt38AndRtx4090sAt71ShowBothAndPointToTheH100s) {
  cloud.add_node("gpu-1", 1);
  const Stall stall = on_sale(add_supplier("sam"), "rig", 1, {money("0.50")});
  const Party alice = cloud.add_tenant("alice");
  const LeaseId rtx = cloud.launch(alice, stall.order());
  rent_for(alice, Cloud::order(), 38h);
  cloud.run_until(monday + 71h);
  must(cloud.ask(alice, rtx, "terminate"));
  cloud.run_until(monday + 100h);

  const protocol::Analytics health = page("page=health&weeks=1");
  EXPECT_THAT(rows(health, "by_model"),
              ElementsAre("H100: 38 1 0 0 0 0 0 0.62", "RTX 4090: 71 1 0 0 0 0 0 0.29"));
  // 91.20 and 35.50, of a possible 240 and 50.
  EXPECT_THAT(figures(health), AllOf(Contains("utilisation 54.5"), Contains("price_spread 0"),
                                     Contains("weighted_utilisation 43.69")));
  EXPECT_THAT(health.findings,
              ElementsAre("H100 is 38% sold, while RTX 4090 is 71% sold. Look at H100 first: its "
                          "idle hours were worth 148.80 USD at its average price."));
  EXPECT_THAT(figures(page("page=health&weeks=1&tier=consumer")), Contains("utilisation 71"));
  EXPECT_THAT(figures(page("page=health&weeks=1&region=default")), Contains("utilisation 38"));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/operator/v1/market/analytics.csv?weeks=1")),
              HasSubstr(R"("by_model","H100","utilisation","percent",38)"));
  const auto metrics = cloud.admin.get<protocol::MarketMetrics>("/operator/v1/market/metrics");
  EXPECT_EQ(metrics.take_rate, 0.15);
  EXPECT_EQ(metrics.tiers.at(0).utilization, 0.38);
  EXPECT_EQ(metrics.tiers.at(1).utilization, 0.71);
  EXPECT_EQ(metrics.findings, health.findings);
  EXPECT_THAT(refusal(cloud.admin.fetch("GET", "/operator/v1/market/analytics?weeks=54")),
              HasSubstr("weeks: use 1 to 53"));
}

// Ann has an H100 for 10 hours each week. Ben has Sam's 4090 for 10 and 30 hours in weeks 0 and 1.
// Cat has Tom's for 10, 20 and 30 hours in weeks 2 to 4. Dan signs up in week 1, and rents nothing.
TEST_P(Analytics, EightWeeksOfFourCustomersAndTwoSuppliers) {
  cloud.add_node("gpu-1", 1);
  must(cloud.admin.fetch(
      "PUT", "/operator/v1/costs",
      R"({"costs": [{"name": "Rack", "category": "facility", "amount": "73"}]})"));
  must(cloud.admin.fetch("PUT", "/operator/v1/market/acquisition-spend",
                         R"({"month": "2027-04", "amount": "900"})"));
  const Stall sams = on_sale(add_supplier("sam"), "sams", 1, {money("1")}),
              toms = on_sale(add_supplier("tom"), "toms", 1, {money("1")});
  const Party ann = cloud.add_tenant("ann"), ben = cloud.add_tenant("ben"),
              cat = cloud.add_tenant("cat");
  for (int week = 0; week < 8; go_to_week(++week)) {
    if (week == 1) cloud.add_tenant("dan");
    rent_for(ann, Cloud::order(), 10h);
    if (week < 2) rent_for(ben, sams.order(), 10h + 20h * week);
    if (week >= 2 && week < 5) rent_for(cat, toms.order(), 10h * (week - 1));
  }

  const protocol::Analytics growth = page("page=growth&weeks=8");
  EXPECT_THAT(figures(growth),
              ElementsAre("customer_sign_ups 4", "supplier_sign_ups 2", "conversion 75",
                          "activation 50", "supplier_activation 50"));
  EXPECT_EQ(rows(growth, "by_week").at(1), "2027-04-12: 1 0 0 0 -");
  EXPECT_THAT(rows(growth, "by_model"), ElementsAre("H100: 1", "RTX 4090: 2"));

  // Ann pays 192, Ben 40 and Cat 60.
  const protocol::Analytics revenue = page("page=revenue&weeks=8");
  EXPECT_THAT(figures(revenue),
              ElementsAre("gpu_hours 180", "gross_value 292", "fees 15", "take_rate 15",
                          "average_price 1.6222", "customers 3", "revenue_per_customer 97.33",
                          "top_1 65.75", "top_5 65.75", "top_10 65.75"));
  EXPECT_THAT(rows(revenue, "by_region"),
              ElementsAre("default: 80 192 0 - 2.4", "home: 100 100 15 15 1"));
  EXPECT_THAT(rows(revenue, "by_cohort"), ElementsAre("2027-04: 3 292 97.33"));

  // Weeks 0 to 3 have four after them. Of 8 customer-weeks and 4 supplier-weeks there, one each was
  // a last. Sam's earnings vary by 50%, and Tom's by the root of a sixth.
  const protocol::Analytics retention = page("page=retention&weeks=8");
  EXPECT_THAT(figures(retention),
              ElementsAre("customer_churn 12.5", "supplier_churn 25", "earnings_variation 40.82"));
  EXPECT_THAT(rows(retention, "customer_cohorts"),
              ElementsAre("0: 100", "1: 100", "2: 66.67", "3: 33.33", "4: 33.33", "5: 33.33",
                          "6: 50", "7: 50"));
  EXPECT_THAT(rows(retention, "supplier_cohorts"),
              ElementsAre("0: 100", "1: 100", "2: 50", "3: 0", "4: 0", "5: 0", "6: 0", "7: 0"));

  // The H100 costs 0.10 for each of 1,344 hours. 26 of April's 30 days won three customers, who
  // were active for 13 weeks in all.
  const protocol::Analytics economics = page("page=economics&weeks=8");
  EXPECT_THAT(figures(economics),
              ElementsAre("gross_value 292", "supplier_earnings 85", "fleet_cost 134.4",
                          "gross_margin 72.6", "margin_per_gpu_hour 0.4033", "acquisition_cost 260",
                          "lifetime_value 44.68", "payback 46.6"));
  EXPECT_THAT(economics.findings, ElementsAre(HasSubstr("costs 260.00 USD to win")));
}

TEST_P(Analytics, TheTopSharesAreOfCustomersRoundedUp) {
  cloud.add_node("gpu-1", 1);
  for (int hours = 1; hours <= 21; ++hours)
    rent_for(cloud.add_tenant(fmt::format("customer-{}", hours)), Cloud::order(), 10min * hours);
  // 21, then 21 + 20, then 21 + 20 + 19, of 231.
  EXPECT_THAT(figures(page("page=revenue&weeks=1")),
              testing::IsSupersetOf({"top_1 9.09", "top_5 17.75", "top_10 25.97"}));
}

TEST_P(Analytics, UnfilledOrdersCountAndVolumeThatGrowsWhileWaitsWorsenIsPointedOut) {
  const Stall stall = on_sale(add_supplier("sam"), "rig", 1, {money("1")});
  const Party alice = cloud.add_tenant("alice");
  const auto rent_after = [&](Duration wait, Duration span) {
    stall.node.stuck_at = protocol::Phase::pulling;
    const LeaseId lease = must(cloud.place(alice, stall.order())).id;
    cloud.run_for(wait);
    stall.node.stuck_at.reset();
    cloud.run_until(cloud.clock.now() + span);
    protocol::LeaseOrder by_needs = Cloud::order();
    by_needs.offer.reset();
    by_needs.needs = {.gpu_model = "4090"};
    if (wait == 40s) EXPECT_FALSE(cloud.place(alice, by_needs));
    must(cloud.ask(alice, lease, "terminate"));
    cloud.settle();
  };
  for (const Duration wait : {10s, 20s, 30s, 40s}) rent_after(wait, 1h);
  go_to_week(1);
  must(stall.sell({money("1.50")}));
  for (const Duration wait : {60s, 90s}) rent_after(wait, 5h);
  go_to_week(2);

  // Orders fell from 5 to 2 as the price rose by half: (-3 / 7) / (0.5 / 2.5).
  const protocol::Analytics health = page("page=health&weeks=2");
  EXPECT_THAT(figures(health), ElementsAre("utilisation 4.17", "orders 7", "median_fulfilment 40",
                                           "p95_fulfilment -", "price_spread 50",
                                           "unfilled_orders 1", "unmet_gpus 1", "idle_gpus 0.96",
                                           "weighted_utilisation 4.17", "elasticity -2.14"));
  EXPECT_THAT(rows(health, "by_week"), ElementsAre("2027-04-05: 2.38 5 30 - 0 1 1 0.98",
                                                   "2027-04-12: 5.95 2 60 90 0 0 0 0.94"));
  EXPECT_THAT(rows(health, "price_response"), ElementsAre("RTX 4090, 2027-04-12: 50 -60 -2.14"));
  EXPECT_THAT(health.findings,
              ElementsAre(AllOf(HasSubstr("grew from 4 to 10"),
                                HasSubstr("median time to fulfil went from 30 s to 60 s"))));
}

// These sales and latencies are entered below the gateway. Two customers use the fast model each
// week, and of two that try the slow one in week 0, one is never seen again.
TEST_P(Analytics, ChurnIsSetAgainstInferenceLatency) {
  std::vector<OrgId> orgs;
  for (const char* name : {"a", "b", "c", "d"}) orgs.push_back(cloud.add_tenant(name).org);
  must(cloud.database().write([&](Tx& tx) -> Result<> {
    for (int week = 0; week < 5; ++week) {
      const Time at = monday + week * kWeek;
      for (const auto& [model, latency] : {std::pair{"fast", 100ms}, {"slow", 2000ms}}) {
        control::inference::ModelWeek row{fmt::format("{}/{}", model, week), model, week_of(at)};
        row.first_token.add(latency);
        TRY(tx.insert(row));
      }
      for (int each = 0; each < (week == 0 ? 4 : 3); ++each)
        TRY(control::metering::record_token_sale(
            tx, orgs[each], each < 2 ? "model fast" : "model slow", at, money("1")));
    }
    return {};
  }));
  cloud.clock.advance(5 * kWeek);
  const protocol::Analytics retention = page("page=retention&weeks=5");
  EXPECT_THAT(rows(retention, "latency_churn"), ElementsAre("Under 250 ms: 2 0", "1 to 4 s: 2 50"));
  EXPECT_THAT(retention.findings, ElementsAre(HasSubstr("leave more often after a slow week")));
}

}  // namespace
}  // namespace sublet
