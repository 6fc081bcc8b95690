// From a fault back to sale. The tests named for failure cases give the case's number.
#include "control/repair/repairs.hpp"
#include "repair/shop.hpp"

namespace sublet {
namespace {

using protocol::GpuState;
using protocol::LeaseState;
using protocol::RepairState;
using protocol::RepairVerb;
using protocol::TaskKind;

using Repairs = Shop;
ON_BOTH_DATABASES(Repairs);

TEST_P(Repairs, SaveABundleThenResetAndValidateAnIdleGpu) {
  node.never_ends = {TaskKind::validate};
  node.log_xid(3, 48);
  cloud.settle();
  EXPECT_EQ(view(node).gpus[3].state, GpuState::repair);
  EXPECT_EQ(cloud.free_gpus(), 7);
  EXPECT_TRUE(view(node).on_sale);
  EXPECT_THAT(refusal(cloud.place(alice, Cloud::order(8))), HasSubstr("insufficient_capacity"));
  cloud.launch(alice, Cloud::order(7));

  node.never_ends.clear();
  cloud.settle();
  EXPECT_THAT(node.tasks_done, ElementsAre(TaskKind::collect, TaskKind::reset, TaskKind::validate));
  EXPECT_EQ(repair().outcome, protocol::RepairOutcome::repaired);
  EXPECT_EQ(cloud.free_gpus(), 1);
  EXPECT_THAT(
      must(cloud.admin.fetch("GET", fmt::format("/operator/v1/repairs/{}/bundle", repair().id))),
      AllOf(HasSubstr("Xid 48"), HasSubstr("The kernel's log")));

  for (const auto& [wait, is_kept] : {std::pair{89 * 24h, true}, {48h, false}}) {
    cloud.clock.advance(wait);
    must(cloud.database().write(
        [&](Tx& tx) { return control::repair::forget_old_bundles(tx, cloud.policy.repair); }));
    EXPECT_EQ(repair().has_bundle, is_kept);
    EXPECT_EQ(
        must(cloud.admin.fetch("GET", fmt::format("/operator/v1/repairs/{}/bundle", repair().id)))
            .contains("The kernel's log"),
        is_kept);
  }
}

TEST_P(Repairs, LeaveAnImpairedPodItsGraceAndStartItAgainOnTheSameGpu) {
  const LeaseId lease = cloud.launch(alice), neighbour = cloud.launch(bob);
  const protocol::Lease before = cloud.lease(lease);
  node.log_xid(gpu_of(lease), 48);
  pass(9min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(count_done(TaskKind::reset), 0);
  pass(2min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).gpus[0].uuid, before.gpus[0].uuid);
  EXPECT_EQ(cloud.lease(lease).ssh->port, before.ssh->port);
  EXPECT_EQ(cloud.lease(neighbour).billed_seconds, 11 * 60);
}

TEST_P(Repairs, RebootOnlyAfterHealthyNeighboursNotice) {
  const LeaseId lease = cloud.launch(alice), neighbour = cloud.launch(bob);
  node.log_xid(gpu_of(lease), 79);
  pass(1min);
  EXPECT_EQ(cloud.free_gpus(), 6);
  // Staff can end the grace, but not the notice.
  must(act(repair(), RepairVerb::proceed));
  const auto notice = cloud.lease(neighbour).interruption;
  ASSERT_TRUE(notice);
  EXPECT_EQ(notice->cause, protocol::InterruptionCause::reboot);
  EXPECT_EQ(notice->at, cloud.clock.now() + 1h);
  EXPECT_EQ(cloud.free_gpus(), 0);
  pass(59min);
  EXPECT_EQ(count_done(TaskKind::reboot), 0);
  EXPECT_EQ(cloud.state(neighbour), LeaseState::active);

  pass(2min);
  EXPECT_EQ(count_done(TaskKind::reboot), 1);
  EXPECT_EQ(repair().state, RepairState::closed);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.state(neighbour), LeaseState::active);
  EXPECT_FALSE(cloud.lease(neighbour).interruption);
}

TEST_P(Repairs, RebootAsSoonAsTheLastHealthyNeighbourLeaves) {
  const LeaseId neighbour = cloud.launch(bob);
  node.log_xid(7 - gpu_of(neighbour), 79);
  pass(20min);
  EXPECT_EQ(count_done(TaskKind::reboot), 0);
  must(cloud.ask(bob, neighbour, "terminate"));
  cloud.settle();
  EXPECT_EQ(count_done(TaskKind::reboot), 1);
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, LeaveAGpuThatStillWorksToItsLease) {
  const LeaseId lease = cloud.launch(alice);
  const std::string gpu = cloud.lease(lease).gpus[0].uuid;
  node.faults.set_conditions("cards",
                             {{{"remap_pending", protocol::Component::gpu, gpu,
                                protocol::Remedy::reset_gpu, false, "a row waits"}}},
                             node.uptime);
  node.on_task = [&](const protocol::Task& task) {
    if (task.kind == TaskKind::reset) node.faults.set_conditions("cards", {}, node.uptime);
  };
  pass(1h);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 3600);
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("needs attention: a row waits"));
  EXPECT_EQ(repair().waits_for, "its leases run on until they end");
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_EQ(repair().resets, 1);
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, SellGpusSinglyButNotTheNodeWhileARailIsDown) {
  node.faults.set_conditions("host",
                             {{{"link_down", protocol::Component::link, "mlx5_0:1",
                                protocol::Remedy::inspect, false, "mlx5_0:1: it is down"}}},
                             node.uptime);
  cloud.settle();
  EXPECT_EQ(view(node).not_sold_whole, "mlx5_0:1: it is down");
  EXPECT_EQ(repair().state, RepairState::inspection);
  EXPECT_THAT(refusal(cloud.place(alice, Cloud::order(8))), HasSubstr("insufficient_capacity"));
  must(cloud.ask(alice, cloud.launch(alice, Cloud::order(4)), "terminate"));
  EXPECT_THAT(refusal(act(repair(), RepairVerb::validate)), HasSubstr("still reports the fault"));
  node.faults.set_conditions("host", {}, node.uptime);
  cloud.settle();
  cloud.launch(alice, Cloud::order(8));
}

TEST_P(Repairs, MakeOneOfAStorm) {
  node.never_ends = {TaskKind::reset};
  for (int count = 0; count < 10'000; ++count) {
    node.faults.latch({"xid", protocol::Component::gpu, node.gpus[0].uuid,
                       protocol::Remedy::reset_gpu, true, "Xid 119", 119},
                      node.uptime);
    if (count % 1000 == 0) cloud.run_for(1s);
  }
  cloud.settle();
  ASSERT_THAT(repair().faults, SizeIs(1));
  EXPECT_EQ(repair().faults[0].count, 10'000);
}

TEST_P(Repairs, H1QuarantineAGpuOnWhichStartsKeepFailing) {
  cloud.launch(bob, Cloud::order(7));
  node.fails_at = {protocol::Phase::starting, {"node_fault", "the container would not start"}};
  node.never_ends = {TaskKind::reset};
  for (const Party* tenant : {&alice, &bob, &alice}) {
    const LeaseId lease = must(cloud.place(*tenant)).id;
    cloud.settle();
    EXPECT_EQ(cloud.state(lease), LeaseState::failed);
  }
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("insufficient_capacity"));
  EXPECT_EQ(repair().summary, "3 pods in a row failed to start on it");
}

TEST_P(Repairs, OnlyValidateAGpuOnWhichOneTenantsStartsFail) {
  cloud.launch(bob, Cloud::order(7));
  node.fails_at = {protocol::Phase::starting, {"node_fault", "the container would not start"}};
  for (int attempt = 0; attempt < 15; ++attempt) {
    must(cloud.place(alice));
    cloud.run_for(1s);
  }
  EXPECT_THAT(node.tasks_done, AllOf(SizeIs(5), testing::Each(TaskKind::validate)));
  EXPECT_EQ(cloud.free_gpus(), 1);
}

TEST_P(Repairs, TestEveryGpuAfterASwitchFaultAndKeepAPodOffOneThatFails) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  node.faults.latch({"sxid", protocol::Component::nvswitch, "0000:05:00", protocol::Remedy::inspect,
                     true, "SXid 20034"},
                    node.uptime);
  cloud.settle();
  node.failing_gpus = {node.gpus[4].uuid};
  must(act(repair(), RepairVerb::validate));
  EXPECT_THAT(repairs("open=false&gpu=0000:05:00").at(0).tests, SizeIs(8));
  pass(2h);
  EXPECT_EQ(repairs("open=true").at(0).device, node.gpus[4].uuid);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 0);
}

TEST_P(Repairs, LeaveTheGraceToAPodWhoseGpuNeedsAPerson) {
  const LeaseId lease = cloud.launch(alice);
  const int gpu = gpu_of(lease);
  node.log_xid(gpu, 54);
  pass(9min);
  EXPECT_EQ(gpu_of(lease), gpu);
  EXPECT_FALSE(node.desired.workloads.at(0).pause);
  pass(2min);
  EXPECT_NE(gpu_of(lease), gpu);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Repairs, QuarantineNothingForATenantsBadImage) {
  node.fails_at = {protocol::Phase::pulling, {"image_not_found", "there is no such image"}};
  for (int attempt = 0; attempt < 4; ++attempt) {
    must(cloud.place(alice, Cloud::order(8)));
    cloud.settle();
  }
  EXPECT_THAT(repairs(), IsEmpty());
}

TEST_P(Repairs, H2AnswerAFaultThatArrivesDuringARepair) {
  node.on_task = [&](const protocol::Task& task) {
    if (task.kind == TaskKind::validate && count_done(TaskKind::validate) == 1)
      node.log_xid(0, 79, -1ms);
  };
  node.log_xid(0, 48);
  cloud.settle();
  // The validation that the second fault fell in passed, and does not count.
  EXPECT_THAT(repair().faults, SizeIs(2));
  EXPECT_THAT(repair().log, Contains(testing::Field(&protocol::RepairEntry::message,
                                                    HasSubstr("because of a new fault"))));
  EXPECT_EQ(cloud.free_gpus(), 7);
  pass(11min);
  EXPECT_EQ(repair().reboots, 1);
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, H3AndH4CapTheAttemptsOnAGpuThatFailsOnlyUnderLoad) {
  node.failing_gpus = {node.gpus[2].uuid};
  node.log_xid(2, 48);
  pass(3h);
  EXPECT_EQ(repair().state, RepairState::rma);
  EXPECT_EQ(count_done(TaskKind::reset), 2);
  EXPECT_EQ(count_done(TaskKind::reboot), 2);
  EXPECT_EQ(cloud.free_gpus(), 7);

  // A person's word is not enough either.
  must(act(repair(), RepairVerb::validate));
  EXPECT_EQ(cloud.free_gpus(), 7);
  pass(1h);
  node.failing_gpus.clear();
  must(act(repair(), RepairVerb::validate));
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, SendAGpuThatKeepsComingBackToRma) {
  for (int count = 0; count < 4; ++count) {
    cloud.run_for(5s);
    node.log_xid(1, 48);
    cloud.settle();
  }
  EXPECT_THAT(repairs(), SizeIs(4));
  EXPECT_EQ(repairs("open=true").at(0).state, RepairState::rma);
}

TEST_P(Repairs, H6EscalateFromEveryStateThatOverstays) {
  const Party staff = cloud.add_person(cloud.admin, "ops@example.com", {protocol::Role::support});
  node.never_ends = {TaskKind::collect, TaskKind::reset, TaskKind::reboot};
  node.log_xid(0, 48);
  pass(3min);
  EXPECT_EQ(repair().state, RepairState::resetting);
  pass(75min);
  EXPECT_EQ(repair().state, RepairState::rebooting);
  node.powered = false;
  pass(31min);
  EXPECT_EQ(repairs().at(0).state, RepairState::inspection);
  cloud.run_until(cloud.clock.now() + 8 * 24h);
  EXPECT_TRUE(repairs().at(0).overdue);
  EXPECT_THAT(cloud.mail_to("ops@example.com"),
              Contains(testing::Field(&protocol::Mail::subject, "gpu-1: GPU 0 is still off sale")));

  node.never_ends.clear();
  node.reboot();
  cloud.settle();
  EXPECT_THAT(repairs("open=true"), IsEmpty());
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, H9TellTheTenantOfItsOwnProgramsXidAndChangeNothingElse) {
  const LeaseId lease = cloud.launch(alice);
  for (int count = 0; count < 12; ++count) {
    node.log_xid(gpu_of(lease), 13);
    cloud.run_for(5s);
  }
  EXPECT_THAT(repairs(), IsEmpty());
  EXPECT_THAT(outages(alice), IsEmpty());
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 60);
  EXPECT_EQ(cloud.lease(lease).care.program_fault->xid, 13);
  const std::string timeline = cloud.timeline(alice, lease);
  EXPECT_EQ(timeline.find("caused a GPU error"), timeline.rfind("caused a GPU error"));
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Repairs, H10KeepAGpuOffSaleThoughTheServerRestartsAndTheAgentForgets) {
  node.never_ends = {TaskKind::validate};
  node.log_xid(5, 48);
  cloud.settle();
  cloud.restart_server();
  node.faults.validated(node.gpus[5].uuid, node.uptime);
  cloud.run_for(1min);
  EXPECT_EQ(view(node).gpus[5].state, GpuState::repair);
}

TEST_P(Repairs, HaltWhenTooManyNodesFailAtOnceUntilAPersonResumes) {
  std::vector<FakeNode*> nodes{&node};
  for (int number = 2; number <= 4; ++number)
    nodes.push_back(&cloud.add_node(fmt::format("gpu-{}", number)));
  for (FakeNode* each : nodes) each->log_xid(0, 79);
  pass(2h);
  EXPECT_THAT(*cloud.admin.get<protocol::Automation>("/operator/v1/automation").reason,
              HasSubstr("4 of 4 nodes"));
  EXPECT_EQ(cloud.free_gpus(), 28);
  for (const FakeNode* each : nodes) EXPECT_THAT(each->tasks_done, ElementsAre(TaskKind::collect));
  must(act(repairs().at(0), RepairVerb::proceed));
  EXPECT_EQ(cloud.free_gpus(), 29);
  set_halted(false);
  EXPECT_EQ(cloud.free_gpus(), 32);
}

TEST_P(Repairs, FollowTheSerialNumberAndValidateACardThatIsNew) {
  FakeNode& other = cloud.add_node("gpu-2", 1);
  node.gpus[7].serial = "SN-1";
  node.gpus[7].pci = "0000:9b:00";
  cloud.settle();
  node.log_xid(7, 54);
  cloud.settle();
  must(act(repair(), RepairVerb::rma));

  protocol::GpuFacts returned = node.gpus[7];
  node.gpus[7].uuid = "GPU-new";
  node.gpus[7].serial = "SN-2";
  cloud.run_for(5s);
  EXPECT_EQ(repairs("gpu=SN-1").at(0).outcome, protocol::RepairOutcome::replaced);
  EXPECT_EQ(repairs("gpu=SN-2").at(0).reason, protocol::RepairReason::new_card);
  EXPECT_THAT(view(node).gpus, SizeIs(8));

  other.failing_gpus = {returned.uuid};
  other.gpus.push_back(returned);
  cloud.run_for(5s);
  ASSERT_THAT(repairs("gpu=SN-1"), SizeIs(2));
  EXPECT_EQ(repairs("gpu=SN-1")[1].node_name, "gpu-2");
  EXPECT_EQ(cloud.free_gpus(), 9);
}

TEST_P(Repairs, RetireOnlyAGpuThatHasBeenTakenOut) {
  node.log_xid(7, 54);
  cloud.settle();
  EXPECT_THAT(refusal(act(repair(), RepairVerb::retire)), HasSubstr("no longer shows"));
  node.gpus.pop_back();
  cloud.settle();
  must(act(repair(), RepairVerb::retire));
  cloud.run_for(5s);
  EXPECT_EQ(repair().outcome, protocol::RepairOutcome::retired);
  EXPECT_THAT(view(node).gpus, SizeIs(7));
  EXPECT_FALSE(view(node).not_sold_whole);
}

TEST_P(Repairs, ValidateIdleGpusWeeklyAndKeepOnlyWhatFails) {
  const LeaseId lease = cloud.launch(alice);
  const int bad = 7 - gpu_of(lease);
  node.failing_gpus = {node.gpus[bad].uuid};
  node.never_ends = {TaskKind::reset};
  cloud.run_until(cloud.clock.now() + 6 * 24h);
  EXPECT_THAT(node.tasks_done, IsEmpty());
  cloud.run_until(cloud.clock.now() + 24h);
  EXPECT_EQ(count_done(TaskKind::validate), 7);
  EXPECT_EQ(repair().device, node.gpus[bad].uuid);
  EXPECT_EQ(repair().reason, protocol::RepairReason::fault);
  EXPECT_EQ(cloud.free_gpus(), 6);
}

TEST_P(Repairs, AreRefusedWithTheCauseWhenAskedForBadly) {
  const auto open = [&](const std::string& body) {
    return refusal(cloud.admin.fetch("POST", "/operator/v1/nodes/gpu-1/repairs", body));
  };
  EXPECT_THAT(open(R"({"gpu": "9", "note": "Noisy"})"), HasSubstr("gpu-1 has no GPU \"9\""));
  EXPECT_THAT(open(R"({"gpu": "1", "note": "Noisy", "action": "restart_app"})"),
              HasSubstr("action: use"));
  EXPECT_EQ(open(R"({"gpu": "1", "note": "Noisy", "action": "inspect"})"), "succeeded");
  EXPECT_THAT(open(R"({"gpu": "1", "note": "Again"})"), HasSubstr("already has the open repair"));
  must(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1"));
  EXPECT_EQ(repair().outcome, protocol::RepairOutcome::removed);
  EXPECT_THAT(refusal(act(repair(), RepairVerb::validate)), HasSubstr("closed"));
}

}  // namespace
}  // namespace sublet
