#include "control/lifecycle/reconciler.hpp"
#include "scheduling/fleet.hpp"

namespace sublet {
namespace {

using protocol::Constraint;
using protocol::LeaseState;
using namespace testing;

class Queue : public FleetTest {};
ON_BOTH_DATABASES(Queue);

TEST_P(Queue, HoldsAnOrderUntilThereIsRoomOrItsDeadline) {
  const LeaseId full = cloud.launch(bob, order(8, 3));
  const LeaseId patient = placed(alice, waiting(order(8, 2)));
  cloud.run_for(1s);
  const LeaseId hasty = placed(alice, waiting(order(1), 1h));
  EXPECT_EQ(cloud.lease(hasty).queue->position, 2);
  EXPECT_FALSE(cloud.lease(patient).node);
  run_to(2h);
  EXPECT_EQ(cloud.lease(hasty).failure->code, "wait_expired");
  EXPECT_EQ(cloud.available(alice), money("100000"));
  end(bob, full);
  EXPECT_EQ(cloud.state(patient), LeaseState::active);
  EXPECT_EQ(cloud.free_gpus(), 8);

  for (int twice = 0; twice < 2; ++twice) EXPECT_TRUE(shortage(bob, order(8, 2)).can_wait);
  const auto lines = cloud.admin.get<protocol::DemandReport>("/operator/v1/demand").lines;
  ASSERT_THAT(lines, SizeIs(3));
  EXPECT_EQ(lines[0].gave_up, 1);
  EXPECT_EQ(lines[1].refused, 1);
  EXPECT_EQ(lines[1].median_fulfilment_s, 7200);
  EXPECT_THAT(lines[1].constraints, ElementsAre(Pair("gpus", 2)));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              AllOf(HasSubstr("sublet_orders_last_hour{outcome=\"refused\"} 1\n"),
                    HasSubstr("sublet_orders_last_hour{outcome=\"placed\"} 0\n"),
                    HasSubstr("sublet_orders_last_day 4\n"),
                    HasSubstr("sublet_refused_orders_last_day 2\n")));
}

TEST_P(Queue, RefusesAtOnceWhatNoWaitingWouldHelp) {
  for (const auto& asked : {order(16), order(8, 4)})
    EXPECT_FALSE(shortage(alice, waiting(asked)).can_wait);
  EXPECT_THAT(refusal(cloud.place(alice, waiting(order(1), 25h))), HasSubstr("wait: use"));
  EXPECT_THAT(alice.get<protocol::Page<protocol::Lease>>("/v1/leases").items, IsEmpty());
}

TEST_P(Queue, TakesTurnsBetweenCustomersAndComesBeforeANewcomer) {
  cloud.launch(bob, order(8, 2));
  cloud.launch(bob, order(6));
  const LeaseId two = cloud.launch(bob, order(2));
  std::vector<LeaseId> queued;
  for (const Party& tenant : {alice, alice, bob}) {
    cloud.run_for(1s);
    queued.push_back(placed(tenant, waiting(order(1))));
  }
  must(cloud.ask(bob, two, "terminate"));
  // The GPUs come free, and an order arrives before the scheduler has looked.
  for (FakeNode* each : {&node, &second, &third}) each->sync();
  must(control::lifecycle::Reconciler(cloud.database(), cloud.policy, began).step_due_leases());
  EXPECT_EQ(must(cloud.place(cloud.add_tenant("carol"), waiting(order(1)))).state,
            LeaseState::queued);
  cloud.settle();
  EXPECT_THAT((std::vector{cloud.state(queued[0]), cloud.state(queued[1]), cloud.state(queued[2])}),
              ElementsAre(LeaseState::active, LeaseState::queued, LeaseState::active));
}

TEST_P(Queue, KeepsNodesForALargeOrderAndMoreAsItWaits) {
  std::vector<LeaseId> small(24);
  for (LeaseId& each : small) each = cloud.launch(bob);
  end(bob, small[0]);
  const LeaseId large = placed(alice, waiting(order(8)));
  EXPECT_EQ(shortage(bob, order(1)).constraint, Constraint::queue);
  const LeaseId filler = cloud.launch(bob, spot(1));
  end(bob, small[8]);
  small[8] = cloud.launch(bob);
  // The node that is kept never empties, but in time the others are kept too.
  run_to(2h);
  for (int index = 16; index < 24; ++index) {
    EXPECT_EQ(cloud.state(large), LeaseState::queued);
    EXPECT_FALSE(cloud.place(bob));
    end(bob, small[index]);
  }
  EXPECT_EQ(cloud.state(large), LeaseState::active);
  EXPECT_EQ(cloud.state(filler), LeaseState::active);
}

TEST_P(Queue, DropsAnOrderThatCanNoLongerBePaidFor) {
  const LeaseId full = cloud.launch(bob, order(8, 3)), lease = placed(alice, waiting(order(8)));
  cloud.add_credit(alice, "-100000");
  end(bob, full);
  EXPECT_EQ(cloud.lease(lease).failure->code, "insufficient_credit");
  EXPECT_EQ(cloud.free_gpus(), 24);
}

TEST_P(Queue, NeverGetsTheSparesThatStandInForAFailedReservation) {
  const LeaseId reserved = placed(alice, during(10h, 12h, order(8)));
  EXPECT_THAT(set("PUT", "headroom", R"({"region": "default", "gpu_model": "H100", "gpus": 8})"),
              HasSubstr(R"("spare":8,"promised":8,"free":8)"));
  const LeaseId last = cloud.launch(bob, order(8));
  EXPECT_EQ(shortage(bob, order(1)).constraint, Constraint::headroom);
  node_of(cloud.lease(reserved).node).powered = false;
  run_to(4h);
  EXPECT_FALSE(cloud.lease(reserved).booking->risk);
  const LeaseId queued = placed(bob, waiting(order(1)));
  end(bob, last);
  EXPECT_EQ(cloud.state(queued), LeaseState::queued);
  EXPECT_THAT(set("GET", "pools"), HasSubstr(R"("unavailable":8,"spare":8,"promised":8,"free":0)"));
  set("PUT", "headroom", R"({"region": "default", "gpu_model": "H100", "gpus": 7})");
  cloud.settle();
  EXPECT_EQ(cloud.state(queued), LeaseState::active);
}

}  // namespace
}  // namespace sublet
