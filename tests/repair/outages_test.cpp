// What a fault does to the bill, and to the lease.
#include "control/billing/verification.hpp"
#include "protocol/invoices.hpp"
#include "protocol/schedule.hpp"
#include "repair/shop.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;
using protocol::OutageCause;
using protocol::TaskKind;

class Outages : public Shop {
 public:
  protocol::InvoiceEvidence evidence() {
    return alice.get<protocol::InvoiceEvidence>(
        fmt::format("/v1/invoices/{}/evidence", must(cloud.invoice(alice)).id));
  }
  Result<protocol::Lease> ask(const LeaseId& lease, const std::string& what,
                              const std::string& body = "{}") {
    auto reply = json::parse<protocol::Lease>(
        TRY(alice.fetch("POST", fmt::format("/v1/leases/{}/{}", lease, what), body)));
    cloud.settle();
    return reply;
  }
};
ON_BOTH_DATABASES(Outages);

TEST_P(Outages, StopTheMeterAtTheFaultsOwnTimeThoughItIsHeardOfLate) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(2min);
  node.log_xid(gpu_of(lease), 79, 33s);
  cloud.run_for(1min);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 87);
  EXPECT_EQ(outages(alice).at(0).began_at, cloud.clock.now() - 93s);
  EXPECT_EQ(outages(alice).at(0).cause, OutageCause::gpu_fault);
  EXPECT_THAT(outages(bob), IsEmpty());
}

TEST_P(Outages, GiveBackASliceThatWasChargedBeforeTheFaultWasKnown) {
  const LeaseId lease = cloud.launch(alice);
  pass(61min);
  node.log_xid(gpu_of(lease), 79, 11min);
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 50 * 60);
  EXPECT_EQ(must(control::billing::verify(evidence(), std::nullopt)).total, money("2.00"));
}

TEST_P(Outages, EarnTheOffersCreditWithoutAClaimAndItVerifies) {
  // March allows 267 s.
  set_level("99.99", "200", "100");
  const LeaseId lease = cloud.launch(alice);
  pass(2h);
  node.log_xid(gpu_of(lease), 48);
  pass(20min);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  const protocol::Outage outage = outages(alice).at(0);
  EXPECT_TRUE(outage.counts);
  EXPECT_EQ(*outage.ended_at - outage.began_at, 10min);
  EXPECT_EQ(outage.credit, money("4.80").scaled(600 - 267, 3600));

  protocol::InvoiceEvidence proof = evidence();
  const protocol::Invoice invoice = must(control::billing::verify(proof, std::nullopt));
  ASSERT_THAT(invoice.lines, SizeIs(2));
  EXPECT_EQ(invoice.lines[1].item, protocol::Item::service_credit);
  EXPECT_EQ(invoice.lines[1].amount, money("-0.44"));
  EXPECT_EQ(invoice.total, money("4.76"));
  const auto figures = cloud.admin.get<protocol::Operations>("/operator/v1/operations");
  EXPECT_EQ(figures.time_to_restore.median_ms, 600'000);
  EXPECT_EQ(figures.service_credits, outage.credit);
}

TEST_P(Outages, EarnNoMoreThanTheCap) {
  set_level("100", "1000", "25");
  const LeaseId lease = cloud.launch(alice);
  pass(1h);
  node.log_xid(gpu_of(lease), 48);
  pass(11min);
  EXPECT_EQ(outages(alice).at(0).credit, money("0.60"));
}

TEST_P(Outages, AreNoneWhenACutOffNodeComesBackWithItsEvidence) {
  set_level("100", "100", "100");
  const LeaseId lease = cloud.launch(alice);
  pass(1min);
  node.reaches_server = false;
  pass(30min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(outages(alice).at(0).cause, OutageCause::node_silent);
  node.reaches_server = true;
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 31 * 60);
  pass(1min);
  EXPECT_THAT(outages(alice), IsEmpty());
  EXPECT_THAT(repairs("open=true"), IsEmpty());
}

TEST_P(Outages, EndOnOtherGpusOfTheNodeWithTheDiskAndTheAddress) {
  const LeaseId lease = launch_replaceable(4);
  const protocol::Lease before = cloud.lease(lease);
  node.log_xid(gpu_of(lease), 79);
  cloud.settle();
  const protocol::Lease after = cloud.lease(lease);
  EXPECT_EQ(after.state, LeaseState::active);
  EXPECT_EQ(after.ssh->port, before.ssh->port);
  EXPECT_THAT(after.gpus, AllOf(SizeIs(4), Not(Contains(testing::Field(&protocol::LeasedGpu::uuid,
                                                                       before.gpus[0].uuid)))));
  EXPECT_TRUE(node.desired.workloads.at(0).has_disk);
  EXPECT_THAT(
      alice.get<protocol::Page<protocol::HandOver>>(fmt::format("/v1/leases/{}/receipts", lease))
          .items,
      SizeIs(2));
}

TEST_P(Outages, EndOnASpareNodeOnlyForThoseWhoOptedIn) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  FakeNode& spare = cloud.add_node("gpu-2");
  must(cloud.admin.send<protocol::Pool>("PUT", "/operator/v1/headroom",
                                        protocol::Headroom{"default", "H100", 8}));
  node.powered = false;
  pass(20min);
  EXPECT_EQ(cloud.lease(lease).node, node.id);

  must(alice.fetch("PUT", fmt::format("/v1/leases/{}/on-fault", lease),
                   R"({"on_fault": "replace"})"));
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).node, spare.id);
  EXPECT_EQ(*outages(alice).at(0).ended_at - outages(alice).at(0).began_at, 20min);

  // What it left behind is wiped before the node is sold again.
  node.stuck_at = protocol::Phase::fenced;
  node.reboot();
  pass(2min);
  EXPECT_EQ(view(node).gpus[0].state, protocol::GpuState::quarantined);
  node.stuck_at.reset();
  pass(2min);
  EXPECT_THAT(node.pods, IsEmpty());
  EXPECT_EQ(view(node).gpus[0].state, protocol::GpuState::spare);
}

TEST_P(Outages, MoveOneMemberAndStartTheOthersAgain) {
  FakeNode& second = cloud.add_node("gpu-2");
  const LeaseId lease = launch_replaceable(8, 2);
  pass(1min);
  second.log_xid(0, 79);
  pass(5min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  const FakeNode& third = cloud.add_node("gpu-3");
  pass(4min);
  const protocol::Lease moved = cloud.lease(lease);
  EXPECT_EQ(moved.state, LeaseState::active);
  EXPECT_THAT((std::set{moved.members[0].node, moved.members[1].node}),
              testing::UnorderedElementsAre(node.id, third.id));
  EXPECT_THAT(outages(alice),
              AllOf(SizeIs(2), testing::Each(testing::Field(&protocol::Outage::counts, true))));
}

TEST_P(Outages, ThatATenantAsksForAreNotBilledAndEarnNothing) {
  set_level("100", "100", "100");
  const LeaseId lease = cloud.launch(alice, Cloud::order(2));
  pass(1min);
  node.never_ends = {TaskKind::validate};
  must(ask(lease, "reset-gpus"));
  EXPECT_EQ(count_done(TaskKind::reset), 2);
  EXPECT_THAT(refusal(ask(lease, "reset-gpus")), HasSubstr("already being repaired"));
  pass(3min);
  node.never_ends.clear();
  pass(1min);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 120);
  EXPECT_EQ(outages(alice).at(0).cause, OutageCause::requested);
  EXPECT_EQ(outages(alice).at(0).credit, Money());

  EXPECT_THAT(refusal(ask(lease, "reset-gpus", R"({"gpu": "GPU-other"})")),
              HasSubstr("does not hold"));
  const std::string first = cloud.lease(lease).gpus[0].uuid;
  must(ask(lease, "replace"));
  EXPECT_NE(cloud.lease(lease).gpus[0].uuid, first);
  EXPECT_EQ(cloud.free_gpus(), 6);
  must(ask(lease, "replace"));
  EXPECT_THAT(refusal(ask(lease, "replace")), HasSubstr("3 resets or replacements a day"));
}

TEST_P(Outages, ThatWereAskedForCountOnceTheyHaveTakenAnHour) {
  set_level("100", "100", "100");
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  cloud.run_until(cloud.clock.now() + 2h, 1h);
  node.failing_gpus = {node.gpus[0].uuid};
  must(ask(lease, "reset-gpus"));
  pass(90min);
  node.failing_gpus.clear();
  must(act(repairs("open=true").at(0), protocol::RepairVerb::validate));
  pass(1min);
  ASSERT_THAT(outages(alice), SizeIs(2));
  EXPECT_EQ(outages(alice)[0].credit, Money());
  EXPECT_EQ(outages(alice)[1].credit, money("9.60"));
}

TEST_P(Outages, EarnNothingForAClusterWhoseMemberWasOnlyCutOff) {
  set_level("100", "100", "100");
  FakeNode& second = cloud.add_node("gpu-2");
  protocol::LeaseOrder order = Cloud::order(8);
  order.nodes = 2;
  cloud.launch(alice, order);
  pass(10min);
  second.reaches_server = false;
  pass(20min);
  second.reaches_server = true;
  pass(3min);
  ASSERT_THAT(outages(alice), SizeIs(1));
  EXPECT_FALSE(outages(alice)[0].counts);
}

TEST_P(Outages, LeaveAPodAloneThatTheDatabaseDoesNotKnowToHaveMoved) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  FakeNode& other = cloud.add_node("gpu-2");
  other.pods[lease] = {.lease = lease, .run = 2, .phase = protocol::Phase::ready};
  pass(2min);
  EXPECT_EQ(other.pods.at(lease).phase, protocol::Phase::fenced);
}

TEST_P(Outages, NeverCostADiskThatItsOwnerDidNotGiveUp) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  const FakeNode& other = cloud.add_node("gpu-2");
  EXPECT_THAT(refusal(ask(lease, "replace")), HasSubstr("add `allow_new_disk`"));
  node.log_xid(0, 54);
  pass(1h);
  EXPECT_EQ(cloud.lease(lease).node, node.id);
  must(ask(lease, "replace", R"({"allow_new_disk": true})"));
  EXPECT_EQ(cloud.lease(lease).node, other.id);
}

TEST_P(Outages, MoveNothingWhileTheAutomationIsHalted) {
  const LeaseId lease = launch_replaceable(1);
  set_halted(true);
  node.log_xid(gpu_of(lease), 48);
  pass(1h);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 0);
  set_halted(false);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

}  // namespace
}  // namespace sublet
