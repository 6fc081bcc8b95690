#include "billing/books.hpp"
#include "protocol/economics.hpp"
#include "protocol/imports.hpp"

namespace sublet {
namespace {

using protocol::CapacityFigures;

using protocol::Reconciliation;

class CapacityAccounts : public BillingTest {
 public:
  std::vector<protocol::CapacityGroup> groups(const std::string& query = "") {
    return cloud.admin
        .get<protocol::CapacityAccounts>(
            "/operator/v1/capacity/accounts?from=2027-03-10T09:00:00Z&" + query)
        .groups;
  }
  static std::string uses(const CapacityFigures& figures) {
    std::string all;
    for (const auto& [use, hours] : figures.uses)
      all += fmt::format("{}{} {}", all.empty() ? "" : ", ", use, hours);
    return all;
  }
  void pass(Duration span) { cloud.run_until(cloud.clock.now() + span, 10min); }
  Reconciliation reconcile() {
    return must(cloud.admin.send<Reconciliation>("POST", "/operator/v1/reconciliations",
                                                 protocol::NewReconciliation{cloud.clock.now()}));
  }
};
ON_BOTH_DATABASES(CapacityAccounts);

TEST_P(CapacityAccounts, GiveEveryHourAReason) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(2));
  pass(1h);
  set("PATCH", "nodes/gpu-1", R"({"cordoned": true})");
  pass(1h);
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              AllOf(HasSubstr("sublet_gpu_eighths{use=\"paid\"} 16\n"),
                    HasSubstr("sublet_gpu_eighths{use=\"cordoned\"} 48\n"),
                    HasSubstr("sublet_gpu_eighths{use=\"unsold\"} 0\n")));
  set("PATCH", "nodes/gpu-1", R"({"cordoned": false})");
  node.network_up = false;
  pass(1h);
  node.network_up = true;
  node.busy_gpus = {cloud.lease(lease).gpus[0].uuid};
  end(alice, lease);
  set("PATCH", "offers/h100", R"({"on_sale": false})");
  pass(1h);
  node.powered = false;
  pass(1h);

  const auto fleet = groups().at(0);
  EXPECT_EQ(uses(fleet.whole),
            "cordoned 6, impaired 2, no_offer 7, node_fault 6, offline 8, paid 4, quarantined 1, "
            "unsold 6");
  EXPECT_EQ(fleet.whole.delivered.gpus.text(), "8");
  EXPECT_EQ(fleet.whole.healthy.nodes.text(), "0.6");
  EXPECT_EQ(fleet.whole.active.nodes.text(), "0.4");
  EXPECT_EQ(uses(fleet.now), "offline 8");
  EXPECT_EQ(uses(groups("step=hour").at(0).steps.at(1)), "cordoned 6, paid 2");
  EXPECT_EQ(sum_of(sheet_of(must(staff("GET", "capacity/accounts.csv"))), "paid_gpu_hours"),
            money("4"));
}

TEST_P(CapacityAccounts, NeverCountTheOperatorsOwnUseAsPaid) {
  const Party lab = cloud.add_tenant("lab", "0"), repairs = cloud.add_tenant("repairs", "0");
  set("PATCH", "organisations/lab/contract", R"({"use": "internal"})");
  set("PATCH", "organisations/repairs/contract", R"({"use": "maintenance"})");
  cloud.launch(lab, Cloud::order(3));
  cloud.launch(repairs);
  cloud.launch(alice, Cloud::order(2));
  pass(1h);
  const CapacityFigures whole = groups().at(0).whole;
  EXPECT_EQ(uses(whole), "internal 3, maintenance 1, paid 2, unsold 2");
  EXPECT_EQ(whole.active.gpus.text(), "6");
  EXPECT_EQ(whole.paid_occupancy.text(), "25");
  EXPECT_EQ(cloud.admin.get<protocol::Economics>("/operator/v1/economics").plan.occupancy.text(),
            "25");
  run_until("2027-04-01T03:00:00Z", 240h);
  EXPECT_THAT(invoices_of(lab), IsEmpty());
  EXPECT_THAT(invoices_of(alice), SizeIs(1));
}

TEST_P(CapacityAccounts, DivideByTenantProjectRegionAndModel) {
  cloud.launch(alice, Cloud::order(8));
  set("POST", "imports/inventory",
      json::print(protocol::Import{crypto::to_base64(
          "name,gpu_model,gpus,region\ngpu-2,A100,4,north\ngpu-3,B200,8,south\n")}));
  EXPECT_EQ(cloud.admin.get<protocol::Capacity>("/operator/v1/capacity").delivered.gpus, 20);
  pass(1h);
  cloud.add_node("gpu-2", 4);
  cloud.launch(bob, Cloud::order(1));
  pass(1h);
  const auto summary = [&](const std::string& query) {
    std::vector<std::string> all;
    for (const auto& group : groups(query)) all.push_back(group.name + ": " + uses(group.whole));
    return all;
  };
  using testing::UnorderedElementsAre;
  EXPECT_THAT(summary("by=org"), UnorderedElementsAre("Nobody: not_joined 20, unsold 3",
                                                      "alice: paid 16", "bob: paid 1"));
  EXPECT_THAT(summary("by=project&org=bob"), ElementsAre("bob / default: paid 1"));
  EXPECT_THAT(summary("by=region"),
              ElementsAre("default: paid 16", "north: not_joined 4, paid 1, unsold 3",
                          "south: not_joined 16"));
  EXPECT_THAT(summary("by=gpu_model&gpu_model=h100"),
              ElementsAre("NVIDIA H100 80GB HBM3: paid 17, unsold 3"));
}

TEST_P(CapacityAccounts, ReconcileEachDayByThemselves) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(2));
  run_until("2027-03-11T06:00:00Z", 3h);
  must(cloud.ask(alice, lease, "stop"));
  run_until("2027-03-12T03:00:00Z", 3h);
  const auto days =
      cloud.admin.get<protocol::Page<Reconciliation>>("/operator/v1/reconciliations").items;
  ASSERT_THAT(days, SizeIs(2));
  EXPECT_EQ(days[0].active_gpu_hours.text(), "30");
  EXPECT_EQ(days[1].billed_gpu_hours.text(), "12");
  EXPECT_EQ(days[0].flagged + days[1].flagged, 0);
}

TEST_P(CapacityAccounts, FlagTimeThatWasActiveButUnbilledAndBilledButInactive) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(2));
  cloud.run_for(1min);
  // The agent misses its checks for less time than it takes to be called silent.
  node.powered = false;
  cloud.run_for(20s);
  node.powered = true;
  cloud.run_for(1min);
  // The pod runs on while its node cannot be heard, and its evidence comes later.
  node.reaches_server = false;
  cloud.run_for(5min);
  node.reaches_server = true;
  cloud.run_for(1min);

  std::vector<std::string> found;
  for (const protocol::Finding& each : reconcile().findings)
    found.push_back(
        fmt::format("{} {} {}s", *each.gpu, name_of(each.kind), (each.to - each.from) / 1s));
  const auto gpus = cloud.lease(lease).gpus;
  EXPECT_THAT(found, ElementsAre(gpus[0].uuid + " active_but_unbilled 25s",
                                 gpus[0].uuid + " billed_but_inactive 305s",
                                 gpus[1].uuid + " active_but_unbilled 25s",
                                 gpus[1].uuid + " billed_but_inactive 305s"));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              HasSubstr("sublet_reconciliation_findings 4"));
}

TEST_P(CapacityAccounts, GiveTheEconomicsTheirMeasuredRates) {
  set("PUT", "costs", R"({"costs": [{"name": "Rack", "category": "facility", "amount": "1460"}]})");
  node.stuck_at = protocol::Phase::pulling;
  cloud.policy.leases.start_timeout = 24h;
  must(cloud.place(alice, Cloud::order(4)));
  pass(1h);
  node.stuck_at.reset();
  pass(3h);
  node.network_up = false;
  pass(1h);
  const auto live = cloud.admin.get<protocol::Economics>("/operator/v1/economics");
  EXPECT_EQ(fmt::format("{} {} {} {}", live.plan.health, live.plan.occupancy, live.plan.billable,
                        *live.plan.price_per_gpu_hour),
            "80 50 75 2.40");
  EXPECT_EQ(live.outlook.billable_gpu_hours, 8 * 730 * 12 / 40);
  EXPECT_EQ(live.outlook.cost_per_gpu_hour, money("0.8333"));
}

}  // namespace

}  // namespace sublet
