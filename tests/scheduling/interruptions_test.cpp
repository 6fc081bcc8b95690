#include "scheduling/fleet.hpp"

namespace sublet {
namespace {

using protocol::Constraint;
using protocol::LeaseState;
using protocol::Term;
using namespace testing;

class Interruptions : public FleetTest {};
ON_BOTH_DATABASES(Interruptions);

TEST_P(Interruptions, GiveNoticeInThePodAndByWebhookAndThenHandTheGpusOn) {
  must(alice.fetch("POST", "/v1/webhooks",
                   R"({"url": "https://hooks.example.com/", "types": ["lease_interruption"]})"));
  cloud.launch(bob, order(8, 2));
  const LeaseId victim = cloud.launch(alice, spot(8));
  EXPECT_EQ(shortage(bob, spot(1)).constraint, Constraint::gpus);
  cloud.run_for(1min);
  const LeaseId lease = placed(bob, order(1));
  EXPECT_EQ(node_of(cloud.lease(victim).node).desired.workloads.at(0).pod->interruption->at,
            began + 3min);
  EXPECT_EQ(must(cloud.database().read([](store::Tx& tx) {
              return tx.value<int64_t>("SELECT COUNT(*) FROM deliveries");
            })),
            1);
  cloud.run_for(115s);
  EXPECT_EQ(cloud.state(victim), LeaseState::active);
  EXPECT_EQ(cloud.state(lease), LeaseState::reserved);
  cloud.run_for(5s);
  EXPECT_EQ(cloud.state(victim), LeaseState::ended);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("0.40"));
}

TEST_P(Interruptions, TakeFreeGpusFirstAndThenTheFewestLeases) {
  cloud.launch(bob, order(8));
  const LeaseId large = cloud.launch(alice, spot(8));
  std::vector<LeaseId> small(4);
  for (LeaseId& each : small) each = cloud.launch(alice, spot(1));
  cloud.launch(bob, order(3));
  placed(bob, order(4));
  EXPECT_TRUE(cloud.lease(large).interruption);
  // That one is going anyway, so its other GPUs cost nobody anything.
  placed(bob, order(3));
  for (const LeaseId& each : small) EXPECT_FALSE(cloud.lease(each).interruption);
  cloud.run_for(2min);
  EXPECT_THAT(bob.get<protocol::Page<protocol::Lease>>("/v1/leases?state=active").items, SizeIs(4));
}

TEST_P(Interruptions, OfAShareTakeOnlyWhatItNeeds) {
  for (protocol::GpuFacts& gpu : node.gpus = {node.gpus[0]}) {
    gpu.classes.push_back(protocol::Isolation::cooperative);
    gpu.bytes_per_eighth = kGiB;
  }
  cloud.settle();
  set("POST", "offers",
      R"({"id": "share", "gpu_model": "H100", "isolation": "cooperative", "price_per_gpu_hour": "2", "terms": [{"term": "interruptible", "price_per_gpu_hour": "1"}]})");
  const auto share = [](protocol::LeaseOrder asked, int64_t eighths) {
    asked.offer = "share";
    asked.gpus = {eighths};
    return asked;
  };
  const LeaseId one = cloud.launch(alice, share(spot(1), 1)),
                three = cloud.launch(alice, share(spot(1), 3)),
                four = cloud.launch(alice, share(spot(1), 4));
  const LeaseId lease = placed(bob, share(order(1), 2));
  cloud.run_for(2min);
  EXPECT_THAT(
      (std::vector{cloud.state(one), cloud.state(three), cloud.state(four), cloud.state(lease)}),
      ElementsAre(LeaseState::active, LeaseState::ended, LeaseState::active, LeaseState::active));
}

TEST_P(Interruptions, EndAllOfAMultiNodeLeaseAndAreWithdrawnWithTheirCause) {
  const LeaseId victim = cloud.launch(alice, spot(8, 3));
  const LeaseId changed_mind = placed(bob, order(1));
  EXPECT_TRUE(third.desired.workloads.at(0).pod->interruption);
  end(bob, changed_mind);
  EXPECT_FALSE(third.desired.workloads.at(0).pod->interruption);
  cloud.run_for(3min);
  EXPECT_EQ(cloud.state(victim), LeaseState::active);
  placed(bob, order(1));
  cloud.run_for(2min);
  EXPECT_EQ(cloud.state(victim), LeaseState::ended);
  EXPECT_EQ(cloud.free_gpus(), 23);
}

TEST_P(Interruptions, AreSoldOnlyAtALowerPrice) {
  EXPECT_THAT(refusal(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                                        R"({"price_per_gpu_hour": "1"})")),
              HasSubstr("must be below"));
  set("PATCH", "offers/h100", R"({"terms": []})");
  EXPECT_THAT(refusal(cloud.place(alice, spot(1))), HasSubstr("not sold as interruptible"));
}

TEST_P(Interruptions, ForMaintenanceStopLeasesAndKeepNewOnesAway) {
  const LeaseId lease = cloud.launch(alice, order(1));
  const std::string path = fmt::format("nodes/{}/maintenance", *cloud.lease(lease).node);
  EXPECT_THAT(
      set("POST", path, json::print(protocol::NewMaintenance{began + 5h, began + 7h, "Firmware"})),
      HasSubstr(R"("leases":1)"));
  cloud.settle();
  EXPECT_THAT(mail(), HasSubstr("will be stopped for maintenance"));
  EXPECT_EQ(shortage(bob, order(1, 3)).constraint, Constraint::maintenance);
  EXPECT_EQ(shortage(bob, during(6h, 9h, order(1, 3))).alternatives.at(0).order.starts_at,
            began + 7h);
  end(bob, cloud.launch(bob, during({}, 4h, order(1, 3))));
  run_to(6h);
  EXPECT_EQ(cloud.lease(lease).failure->code, "maintenance");
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 5 * 3600);
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("in maintenance"));
  run_to(7h);
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 23);
}

TEST_P(Interruptions, ByADrainLastUntilTheNodeIsUncordonedAndMoveItsReservations) {
  const LeaseId lease = cloud.launch(alice, on_term(Term::days_3, order(8))),
                later = placed(bob, during(80h, 90h, order(8)));
  const NodeId drained = *cloud.lease(lease).node;
  ASSERT_EQ(cloud.lease(later).node, drained);
  set("POST", fmt::format("nodes/{}/drain", drained), R"({"notice": "2h"})");
  run_to(9h);
  EXPECT_NE(cloud.lease(later).node, drained);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 2 * 3600);
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, Money());
  set("PATCH", fmt::format("nodes/{}", drained), R"({"cordoned": false})");
  EXPECT_THAT(set("GET", "maintenance"), HasSubstr(R"("items":[])"));
  must(cloud.ask(alice, lease, "start"));
}

}  // namespace
}  // namespace sublet
