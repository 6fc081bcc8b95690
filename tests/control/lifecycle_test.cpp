#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseOrder;
using protocol::LeaseState;
using protocol::Phase;

class Lifecycle : public CloudTest {
 public:
  void say(const LeaseId& lease, int64_t offset, const std::string& text) {
    must(node.link("POST", "/agent/v1/output",
                   json::print(protocol::PodOutput{lease, offset, text})));
  }
  protocol::LogPiece logs(const LeaseId& lease, int64_t offset = 0) {
    return alice.get<protocol::LogPiece>(
        fmt::format("/v1/leases/{}/logs?offset={}", lease, offset));
  }
};
ON_BOTH_DATABASES(Lifecycle);

TEST_P(Lifecycle, TheTimelineTellsTheWholeLife) {
  const LeaseId lease = cloud.launch(alice);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_THAT(cloud.timeline(alice, lease),
              testing::MatchesRegex(
                  "reserved: .*2.40 USD.*provisioning: .*Pulling docker.io/library/busybox:latest.*"
                  "verifying: .*active: .*releasing: .*ended: .*wiped.\n"));
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_THAT(node.pods, IsEmpty());
  EXPECT_EQ(must(cloud.ask(alice, lease, "terminate")).state, LeaseState::ended);
}

TEST_P(Lifecycle, AnOrderCancelledBeforeTheNodeHearsOfItNeedsNoNode) {
  node.powered = false;
  const LeaseId lease = must(cloud.place(alice)).id;
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::failed);
  EXPECT_EQ(cloud.lease(lease).failure->code, "cancelled");
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Lifecycle, APullMayTakeAnyTimeWhileItMoves) {
  cloud.policy.leases.start_timeout = 20s;
  node.stuck_at = Phase::pulling;
  const LeaseId lease = must(cloud.place(alice)).id;
  cloud.settle();
  for (int part = 0; part < 10; ++part) {
    node.pods[lease].progress = fmt::format("{} GiB", part);
    cloud.run_for(10s);
  }
  EXPECT_EQ(cloud.lease(lease).progress, "9 GiB");
  cloud.run_for(20s);
  EXPECT_EQ(cloud.lease(lease).failure->code, "start_timed_out");
}

TEST_P(Lifecycle, AStartStraightAfterAStopWaitsForTheOldRunToGo) {
  const LeaseId lease = cloud.launch(alice, Cloud::order(8));
  node.stuck_at = Phase::ready;
  must(cloud.ask(alice, lease, "stop"));
  must(cloud.ask(alice, lease, "start"));
  cloud.run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::reserved);
  node.stuck_at.reset();
  cloud.settle();
  cloud.run_for(10s);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 10);
}

TEST_P(Lifecycle, ARestartThatFailsKeepsTheDisk) {
  const LeaseId lease = cloud.launch(alice);
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  node.fails_at = {Phase::starting, {"node_fault", "no luck"}};
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  EXPECT_EQ(cloud.lease(lease).failure->detail, "no luck");
  EXPECT_EQ(node.pods.at(lease).phase, Phase::stopped);
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Lifecycle, AStoppedLeaseIsWipedWhenItsTimeIsUp) {
  const LeaseId lease = cloud.launch(alice);
  const Time kept_until = *must(cloud.ask(alice, lease, "stop")).kept_until;
  EXPECT_EQ(kept_until, cloud.clock.now() + 7 * 24h);
  cloud.policy.fleet = {.report_every = 24h, .silent_after = 48h};
  cloud.run_for(7 * 24h - 1s);
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  cloud.run_for(1s);
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
}

TEST_P(Lifecycle, OnlyTheRightStatesCanBeStoppedAndStarted) {
  const LeaseId lease = must(cloud.place(alice)).id;
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "stop")), HasSubstr("409 wrong_state"));
  must(cloud.ask(alice, lease, "terminate"));
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("409 wrong_state"));
}

TEST_P(Lifecycle, TheEndOfTheCommandDoesWhatWasOrdered) {
  using protocol::OnExit;
  for (const auto& [on_exit, state] : {std::pair{OnExit::keep, LeaseState::active},
                                       {OnExit::stop, LeaseState::stopped},
                                       {OnExit::terminate, LeaseState::ended}}) {
    LeaseOrder order = Cloud::order();
    order.on_exit = on_exit;
    const LeaseId lease = cloud.launch(alice, order);
    node.pods[lease].exit_status = 3;
    cloud.run_for(10s);
    EXPECT_EQ(cloud.state(lease), state);
    EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("ended with status 3"));
  }
}

TEST_P(Lifecycle, SecretsReachTheNodeAndNobodyElse) {
  LeaseOrder order = Cloud::order();
  order.secrets = {{"TOKEN", "hunter2"}};
  order.registry_login = {"user", "hunter3"};
  const std::string reply =
      must(alice.fetch("POST", "/v1/leases", json::print(order), {{"idempotency-key", "k"}}));
  cloud.settle();
  EXPECT_EQ(node.desired.workloads.at(0).pod->env.at("TOKEN"), "hunter2");
  EXPECT_EQ(node.desired.workloads.at(0).pod->registry_login->password, "hunter3");
  const auto stored = must(cloud.database().read(
      [](Tx& tx) { return tx.value<std::string>("SELECT pod || sealed FROM leases"); }));
  for (const std::string& text :
       {reply, stored, must(cloud.admin.fetch("GET", "/operator/v1/leases"))}) {
    EXPECT_THAT(text, AllOf(HasSubstr("TOKEN"), Not(HasSubstr("hunter"))));
  }
}

TEST_P(Lifecycle, OutputIsKeptOnceWithinItsSizeAndForASetTime) {
  cloud.policy.leases.log_size = {10};
  const LeaseId lease = cloud.launch(alice);
  say(lease, 0, "one\n");
  say(lease, 0, "one\ntwo\n");
  say(lease, 4, "two\n");
  EXPECT_EQ(logs(lease).text, "one\ntwo\n");
  EXPECT_EQ(logs(lease, 6).text, "o\n");
  say(lease, 8, "three\n");
  EXPECT_EQ(logs(lease).offset, 4);
  EXPECT_FALSE(logs(lease, 14).complete);

  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_TRUE(logs(lease, 14).complete);
  cloud.clock.advance(7 * 24h - 1s);
  cloud.reconcile();
  EXPECT_EQ(logs(lease).text, "two\nthree\n");
  cloud.clock.advance(1s);
  cloud.reconcile();
  EXPECT_EQ(logs(lease).text, "");
}

TEST_P(Lifecycle, ANodeIsBelievedOnlyAboutItsOwnLeases) {
  const LeaseId lease = cloud.launch(alice);
  FakeNode& liar = cloud.add_node("liar");
  node.powered = false;
  cloud.run_for(20s);
  protocol::Report report = liar.next_report();
  report.workloads = {{.lease = lease, .run = 1, .phase = Phase::failed}};
  report.evidence = {{lease, 1, report.boot, 0, report.sent_ms}};
  report.gpus = node.gpus;
  must(liar.link("POST", "/agent/v1/reports", json::print(report)));
  cloud.reconcile();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 0);
  EXPECT_THAT(cloud.admin.get<protocol::Node>("/operator/v1/nodes/gpu-1").gpus, SizeIs(8));
  EXPECT_THAT(refusal(liar.link("POST", "/agent/v1/output",
                                json::print(protocol::PodOutput{lease, 0, "x"}))),
              HasSubstr("404"));
}

TEST_P(Lifecycle, ALostNodeIsRemovedOnlyByForceAndItsTenantsAreTold) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(10s);
  node.powered = false;
  EXPECT_THAT(refusal(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1")),
              HasSubstr("still has 1 lease"));
  must(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1?force=true"));
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 10);
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("before it could confirm"));
  EXPECT_THAT(refusal(node.link("GET", "/agent/v1/desired", "")), HasSubstr("401 unknown_node"));
  cloud.add_node("gpu-1");
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Lifecycle, AServerThatWasAwayDoesNotBlameItsNodes) {
  const LeaseId lease = cloud.launch(alice);
  cloud.clock.advance(1h);
  cloud.restart_server();
  cloud.reconcile();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST(ABacklog, IsNotHeldUpByOneLeaseThatCannotMove) {
  Cloud cloud(store::Dialect::sqlite);
  std::vector<LeaseId> leases;
  for (int number = 0; number < 14; ++number) cloud.add_node(fmt::format("gpu-{}", number));
  for (int number = 0; number < 14; ++number) {
    const Party tenant = cloud.add_tenant(fmt::format("tenant-{}", number));
    for (int gpu = 0; gpu < 8; ++gpu) leases.push_back(must(cloud.place(tenant)).id);
  }
  const auto run_sql = [&](const std::string& sql) {
    must(cloud.database().write([&](Tx& tx) { return tx.connection().script(sql); }));
  };
  const auto active = [&] {
    return std::ranges::count(leases, protocol::LeaseState::active,
                              [&](const LeaseId& lease) { return cloud.state(lease); });
  };
  run_sql(fmt::format(
      "CREATE TRIGGER stuck BEFORE UPDATE ON leases WHEN NEW.id = '{}' AND NEW.state <> OLD.state "
      "BEGIN SELECT RAISE(ABORT, 'stuck'); END",
      leases[34]));
  cloud.settle();
  EXPECT_EQ(active(), 111);
  run_sql("DROP TRIGGER stuck");
  cloud.run_for(10s);
  EXPECT_EQ(active(), 112);
  cloud.check_promises();
}

}  // namespace
}  // namespace sublet
