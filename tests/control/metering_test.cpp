#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Metering : public CloudTest {
 public:
  Duration billed(const LeaseId& lease) { return 1s * cloud.lease(lease).billed_seconds; }
  protocol::Receipt send(const protocol::Report& report) {
    return must(json::parse<protocol::Receipt>(
        must(node.link("POST", "/agent/v1/reports", json::print(report)))));
  }
};
ON_BOTH_DATABASES(Metering);

TEST_P(Metering, ReportsThatOnlyRepeatAreBilledAndAnyNewsIsTakenInAtOnce) {
  cloud.policy.fleet.report_every = 30s;
  cloud.policy.fleet.silent_after = 2min;
  const LeaseId lease = cloud.launch(alice);
  const auto report = [&] {
    cloud.clock.advance(30s);
    node.uptime += 30s;
    node.sync();
  };
  for (int count = 0; count < 20; ++count) report();
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 600);
  // Whichever of the four it is.
  for (int busy = 1; busy <= 4; ++busy) {
    node.busy_gpus.insert(std::ranges::find_if(node.gpus, [&](const protocol::GpuFacts& gpu) {
                            return !node.busy_gpus.contains(gpu.uuid) &&
                                   gpu.uuid != cloud.lease(lease).gpus.at(0).uuid;
                          })->uuid);
    report();
    EXPECT_EQ(cloud.free_gpus(), 7 - busy);
  }
  node.readings = {{.total_bytes = -1}};
  EXPECT_THAT(refusal(node.link("POST", "/agent/v1/reports", json::print(node.next_report()))),
              HasSubstr("impossible"));
}

// Sixteen GPUs cost 0.64 a minute.
TEST_P(Metering, ALargeCustomerIsStoppedWhenItsCreditRunsOutAndWithinAMinuteOfItsWithdrawal) {
  for (const char* name : {"gpu-2", "gpu-3", "gpu-4"}) cloud.add_node(name);
  const Party carol = cloud.add_tenant("carol", "12.80");
  LeaseId alices, carols;
  for (int count = 0; count < 16; ++count)
    alices = cloud.launch(alice), carols = cloud.launch(carol);
  cloud.run_until(cloud.clock.now() + 1190s, 10s);
  EXPECT_EQ(cloud.state(carols), protocol::LeaseState::active);
  cloud.run_for(20s);
  EXPECT_EQ(cloud.state(carols), protocol::LeaseState::stopped);

  cloud.add_credit(alice, "-1000");
  cloud.run_for(70s);
  EXPECT_EQ(cloud.state(alices), protocol::LeaseState::stopped);
}

TEST_P(Metering, RunsFromHandOverToTheRequestToEnd) {
  node.stuck_at = protocol::Phase::checking;
  const LeaseId lease = must(cloud.place(alice, Cloud::order(2))).id;
  cloud.run_for(1min);
  node.stuck_at = protocol::Phase::ready;
  cloud.settle();
  cloud.run_for(90s);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.run_for(1min);
  node.stuck_at.reset();
  cloud.settle();
  EXPECT_EQ(billed(lease), 90s);
  EXPECT_EQ(cloud.available(alice), money("999.88"));
  EXPECT_EQ(cloud.available(bob), money("1000"));
}

TEST_P(Metering, BillsOnlyWholeSecondsThatWereDelivered) {
  cloud.run_for(300ms);
  const LeaseId lease = cloud.launch(alice);
  for (int i = 0; i < 10; ++i) cloud.run_for(1050ms);
  EXPECT_EQ(billed(lease), 9s);
}

TEST_P(Metering, StopsAtTheLastEvidenceWhenANodeGoesSilent) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(1min);
  node.powered = false;
  cloud.run_for(10min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_EQ(billed(lease), 1min);
  EXPECT_EQ(cloud.free_gpus(), 0);

  node.reboot();
  cloud.settle();
  cloud.run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(billed(lease), 2min);
}

TEST_P(Metering, TakesLateEvidenceButOnlyUpToTheRequestToEnd) {
  const LeaseId lease = cloud.launch(alice);
  node.reaches_server = false;
  cloud.run_for(2min);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.run_for(2min);
  EXPECT_EQ(billed(lease), 0s);
  node.reaches_server = true;
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
  EXPECT_EQ(billed(lease), 2min);
}

TEST_P(Metering, TakesEvidenceSpooledBeforeAReboot) {
  const LeaseId lease = cloud.launch(alice);
  node.reaches_server = false;
  cloud.run_for(1min);
  node.powered = false;
  cloud.run_for(1min);
  node.reboot();
  node.reaches_server = true;
  cloud.settle();
  EXPECT_EQ(billed(lease), 1min);
}

TEST_P(Metering, RepeatedAndReorderedReportsBillOnce) {
  const LeaseId lease = cloud.launch(alice);
  node.reaches_server = false;
  cloud.run_for(10s);
  const protocol::Report older = node.next_report();
  cloud.run_for(10s);
  const protocol::Report newer = node.next_report();
  EXPECT_TRUE(send(newer).accepted);
  EXPECT_FALSE(send(newer).accepted);
  EXPECT_FALSE(send(older).accepted);
  node.reaches_server = true;
  cloud.run_for(10s);
  EXPECT_EQ(billed(lease), 30s);
}

TEST_P(Metering, NeverBillsTimeThatHasNotPassed) {
  const LeaseId lease = cloud.launch(alice);
  node.powered = false;
  cloud.run_for(10s);
  protocol::Report report = node.next_report();
  report.evidence = {{lease, 1, report.boot, 0, report.sent_ms + 3'600'000}};
  send(report);
  EXPECT_EQ(billed(lease), 10s);
}

TEST_P(Metering, AStepOfTheServersClockNeverAddsToTheBill) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(20s);
  // The server has this evidence, but the node will not hear so, and will send it again.
  node.reaches_server = false;
  cloud.run_for(10s);
  send(node.next_report());
  node.reaches_server = true;
  cloud.clock.advance(1h);
  cloud.run_for(30s);
  EXPECT_EQ(billed(lease), 60s);
  cloud.clock.advance(-1h);
  cloud.run_for(30s);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_LE(billed(lease), 90s);
}

TEST_P(Metering, ClockDriftOfANodeLosesLittleAndAddsNothing) {
  const LeaseId lease = cloud.launch(alice);
  for (int i = 0; i < 100; ++i) {
    node.uptime += 25ms;
    cloud.run_for(5s);
  }
  EXPECT_THAT(billed(lease), AllOf(testing::Le(500s), testing::Ge(495s)));
}

TEST_P(Metering, CutsASliceAtEachUtcHour) {
  cloud.policy.fleet = {.report_every = 7min, .silent_after = 1h};
  cloud.run_for(30min);
  cloud.launch(alice);
  cloud.run_for(2h);
  const auto invoice = must(cloud.invoice(alice));
  std::vector<std::string> slices;
  for (const RawJson& raw :
       alice.get<protocol::InvoiceEvidence>(fmt::format("/v1/invoices/{}/evidence", invoice.id))
           .events) {
    const auto usage = json::parse<protocol::UsageRecorded>(
        must(json::parse<protocol::Event>(raw.text)).data.text);
    if (usage)
      slices.push_back(fmt::format("{} {}", format_time(usage->from).substr(11, 5), usage->amount));
  }
  EXPECT_THAT(slices, ElementsAre("09:30 1.20", "10:00 2.40", "11:00 1.20"));
}

TEST_P(Metering, StoppedTimeIsFree) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(30s);
  must(cloud.ask(alice, lease, "stop"));
  cloud.run_for(2min);
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  cloud.run_for(30s);
  EXPECT_EQ(billed(lease), 1min);
}

TEST_P(Metering, StopsALeaseWhenTheCreditRunsOutAndKeepsItsDisk) {
  const LeaseId lease = cloud.launch(alice);
  cloud.add_credit(alice, "-999.98");
  cloud.run_for(2min);
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  EXPECT_EQ(billed(lease), 30s);
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("credit ran out"));
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("402 insufficient_credit"));
  cloud.add_credit(alice, "5");
  must(cloud.ask(alice, lease, "start"));
}

TEST_P(Metering, UsageOfAdjoiningWindowsAddsUp) {
  cloud.launch(alice);
  cloud.run_for(1min);
  must(cloud.invoice(alice));
  cloud.run_for(1min);
  const auto seconds = [&](std::string_view query) {
    return alice.get<protocol::Usage>(fmt::format("/v1/usage?{}", query)).leases.at(0).seconds;
  };
  EXPECT_EQ(seconds(""), 120);
  EXPECT_EQ(seconds("to=2027-03-10T09:00:45Z"), 45);
  EXPECT_EQ(seconds("from=2027-03-10T09:00:45Z&to=2027-03-10T09:01:30Z"), 45);
  EXPECT_EQ(seconds("from=2027-03-10T10:01:30%2B01:00"), 30);
  EXPECT_THAT(bob.get<protocol::Usage>("/v1/usage").leases, IsEmpty());
}

}  // namespace
}  // namespace sublet
