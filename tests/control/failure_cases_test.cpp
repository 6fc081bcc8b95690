// Failures that other systems have had with leases and metering. L3 is in crash_test.cpp.
#include <algorithm>

#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::GpuState;
using protocol::LeaseState;
using protocol::Phase;

class FailureCases : public CloudTest {
 public:
  protocol::Node seen() { return cloud.admin.get<protocol::Node>("/operator/v1/nodes/gpu-1"); }
  protocol::Capacity capacity() {
    return cloud.admin.get<protocol::Capacity>("/operator/v1/capacity");
  }
};
ON_BOTH_DATABASES(FailureCases);

TEST_P(FailureCases, L1ANodeWithNoTenantNetworkIsNotHealthyAndNotCharged) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(1min);
  node.network_up = false;
  cloud.run_for(2min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(capacity().healthy.nodes, 0);
  EXPECT_EQ(cloud.free_gpus(), 0);
  node.network_up = true;
  cloud.settle();
  cloud.run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 120);
}

TEST_P(FailureCases, L2ALeaseEndsOnlyWhenItsNodeConfirms) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  node.stuck_at = Phase::ready;
  must(cloud.ask(alice, lease, "terminate"));
  cloud.policy.fleet = {.report_every = 12h, .silent_after = 24h};
  cloud.run_for(30 * 24h);
  EXPECT_EQ(cloud.state(lease), LeaseState::releasing);
  EXPECT_EQ(node.desired.workloads.at(0).goal, protocol::Goal::wiped);
  EXPECT_EQ(cloud.free_gpus(), 0);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 0);
  node.stuck_at.reset();
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
}

TEST_P(FailureCases, L4EveryWayOfFailingToStartReturnsAllOfTheCapacity) {
  cloud.policy.leases.start_timeout = 10s;
  cloud.policy.fleet.ports = {3000, 3000};
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100", R"({"disk_gib_per_gpu":200})"));
  for (const Phase phase : {Phase::pulling, Phase::starting, Phase::checking}) {
    for (const std::string way : {"fails", "hangs", "cancelled", "loses power"}) {
      SCOPED_TRACE(fmt::format("{} while {}", way, name_of(phase)));
      node.stuck_at = phase;
      // This takes every GPU, port and byte of disk, so it fits only if the last gave them back.
      const LeaseId lease = must(cloud.place(alice, Cloud::order(8))).id;
      cloud.settle();
      node.stuck_at.reset();
      if (way == "fails") node.fails_at = {phase, {"image_not_found", "no such image"}};
      if (way == "cancelled") must(cloud.ask(alice, lease, "terminate"));
      node.powered = way != "loses power";
      if (way == "hangs") node.stuck_at = phase;
      cloud.run_for(15s);
      node.stuck_at.reset();
      node.fails_at.reset();
      node.powered = true;
      cloud.settle();
      EXPECT_EQ(cloud.state(lease), LeaseState::failed);
      EXPECT_EQ(cloud.free_gpus(), 8);
    }
  }
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(FailureCases, L5AWorkloadWhoseLeaseIsOverIsRemovedWhenItsMachineJoinsAgain) {
  const LeaseId old = cloud.launch(alice);
  node.powered = false;
  must(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1?force=true"));
  FakeNode& elsewhere = cloud.add_node("gpu-2");
  const LeaseId replacement = cloud.launch(alice);

  FakeNode& returned = cloud.add_node("gpu-1");
  returned.pods = node.pods;
  cloud.settle();
  EXPECT_FALSE(returned.pods.contains(old));
  EXPECT_THAT(seen().unknown_workloads, IsEmpty());
  EXPECT_EQ(elsewhere.pods.at(replacement).phase, Phase::ready);
}

TEST_P(FailureCases, L5AWorkloadThatTheServerNeverKnewWaitsForTheOperator) {
  SystemRandom random;
  const LeaseId unknown = LeaseId::make(cloud.clock.now(), random);
  node.pods[unknown] = {.lease = unknown, .run = 1, .phase = Phase::ready};
  cloud.run_for(1min);
  EXPECT_EQ(node.pods.at(unknown).phase, Phase::fenced);
  EXPECT_THAT(seen().unknown_workloads, ElementsAre(unknown));
  must(cloud.admin.fetch("DELETE", fmt::format("/operator/v1/nodes/gpu-1/workloads/{}", unknown)));
  cloud.settle();
  EXPECT_THAT(node.pods, IsEmpty());
  EXPECT_THAT(seen().unknown_workloads, IsEmpty());
}

TEST_P(FailureCases, L6AGpuGoesBackOnSaleOnlyWhenItIsSeenEmpty) {
  for (const std::string action : {"terminate", "stop"}) {
    const LeaseId lease = cloud.launch(alice, Cloud::order(8));
    node.busy_gpus = {node.gpus[3].uuid};
    must(cloud.ask(alice, lease, action));
    cloud.run_for(1min);
    cloud.restart_server();
    EXPECT_EQ(seen().gpus[3].state, GpuState::quarantined);
    EXPECT_EQ(cloud.free_gpus(), 7);
    node.busy_gpus.clear();
    cloud.settle();
    EXPECT_EQ(cloud.free_gpus(), 8);
  }
}

TEST_P(FailureCases, L7RemovingGpusThatAreInUseKeepsTheCountsSane) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(6));
  cloud.run_for(10s);
  while (!node.gpus.empty()) {
    node.gpus.erase(node.gpus.begin());
    cloud.run_for(5s);
    EXPECT_EQ(cloud.free_gpus(), std::min<int64_t>(2, std::ssize(node.gpus)));
    EXPECT_EQ(capacity().healthy.gpus, std::ssize(node.gpus));
  }
  EXPECT_EQ(cloud.lease(lease).failure->code, "gpu_lost");
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 10);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 0);
}

TEST_P(FailureCases, L8AStopSaysWhatItKeepsAndAStartWithoutRoomSaysWhy) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  EXPECT_THAT(must(cloud.ask(alice, lease, "stop")).stop_keeps,
              AllOf(HasSubstr("keeps the disk"), HasSubstr("gives up")));
  cloud.settle();
  const LeaseId neighbour = cloud.launch(bob);
  cloud.add_node("gpu-2");
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")),
              AllOf(HasSubstr("409 insufficient_capacity"),
                    HasSubstr("only on the node that has its disk")));
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  must(cloud.ask(bob, neighbour, "terminate"));
  cloud.settle();
  EXPECT_EQ(must(cloud.ask(alice, lease, "start")).node, node.id);
}

TEST_P(FailureCases, L8AKeptDiskIsNotSold) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100", R"({"disk_gib_per_gpu":200})"));
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  EXPECT_THAT(refusal(cloud.place(bob)), HasSubstr("too little free disk"));
  EXPECT_EQ(must(cloud.ask(alice, lease, "start")).resources.disk_bytes, 1600 * kGiB);
}

TEST_P(FailureCases, L9PlacementMatchesTheCudaVersionOrSaysThatItCannot) {
  protocol::LeaseOrder order = Cloud::order();
  order.min_cuda = Version{13, 0};
  EXPECT_THAT(refusal(cloud.place(alice, order)),
              HasSubstr("CUDA 13.0 is needed, and the newest driver on offer supports 12.8"));
  cloud.launch(bob);
  FakeNode& newer = cloud.add_node("gpu-2");
  newer.host.cuda_version = {13, 1};
  cloud.settle();
  EXPECT_EQ(must(cloud.place(alice, order)).node, newer.id);
}

TEST_P(FailureCases, L8OneCustomersKeptDisksCannotTakeANodeOffSale) {
  for (int kept = 0; kept < 2; ++kept) {
    must(cloud.ask(alice, cloud.launch(alice, Cloud::order(8)), "stop"));
    cloud.settle();
  }
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("terminate any stopped leases"));
  cloud.launch(bob, Cloud::order(8));
}

}  // namespace
}  // namespace sublet
