// Faults in the simulated driver, through the real agent, pods and server.
#include <fcntl.h>
#include <sys/stat.h>

#include "e2e/demo.hpp"
#include "protocol/outages.hpp"
#include "protocol/repairs.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

class BreakFix : public testing::Test {
 public:
  using LeaseState = protocol::LeaseState;
  using RepairState = protocol::RepairState;

  void inject(const std::string& gpu, const std::string& what) const {
    demo.admin.run(
        fmt::format("sublet sim fault --data '{}' --gpu {} {}", demo.data().native(), gpu, what));
  }
  std::vector<protocol::Repair> repairs(const std::string& options = "--all") const {
    return demo.admin.json<protocol::Page<protocol::Repair>>("sublet admin repairs ls " + options)
        .items;
  }
  // The newest, once it is in that state.
  protocol::Repair await_repair(RepairState state, size_t count = 1) const {
    std::vector<protocol::Repair> all;
    eventually([&] { return (all = repairs()).size() >= count && all.back().state == state; },
               fmt::format("a repair in {}", name_of(state)));
    return all.back();
  }
  protocol::Node node() const {
    return demo.admin.json<protocol::Node>("sublet admin nodes show demo-1");
  }
  host::Path driver() const { return demo.data() / "demo-1/driver"; }
  static void put(const host::Path& file, const std::string& content = "", mode_t mode = 0644) {
    must(host::write_file(file, content, {.mode = mode, .durable = false}));
  }

  Demo demo;
};

TEST_F(BreakFix, Xid79StopsTheBillAndTheGpuReturnsOnlyAfterValidation) {
  const protocol::Lease lease = demo.launch("pod");
  const std::string gpu = lease.gpus.at(0).uuid;
  EXPECT_THAT(demo.alice.run("sublet receipt pod"),
              AllOf(HasSubstr(gpu), HasSubstr("0 wrong words in 1"), HasSubstr("rated at 3350")));
  demo.alice.inside("pod", "echo kept >/workspace/file");

  inject(gpu, "--xid 13");
  eventually([&] { return demo.alice.lease("pod").care.program_fault.has_value(); },
             "the tenant told");
  const int64_t billed = demo.alice.lease("pod").billed_seconds;
  eventually([&] { return demo.alice.lease("pod").billed_seconds >= billed + 2; },
             "the bill going on");
  EXPECT_THAT(repairs(), IsEmpty());
  EXPECT_FALSE(node().not_sold_whole);
  EXPECT_THAT(demo.alice.json<protocol::Page<protocol::Outage>>("sublet outages").items, IsEmpty());

  inject(gpu, "--xid 79 --count 10000");
  const Time injected = SystemClock().now();
  demo.alice.await_state("pod", LeaseState::impaired);
  const protocol::Repair repair = await_repair(RepairState::cordoned);
  const int64_t at_the_fault = demo.alice.lease("pod").billed_seconds;
  EXPECT_EQ(demo.free_gpus(), 7);
  EXPECT_LE(
      demo.alice.json<protocol::Page<protocol::Outage>>("sublet outages pod").items.at(0).began_at,
      injected + 1s);
  // The survey may miss the card before the log is read, so the Xid need not be its first fault.
  eventually(
      [&] {
        return std::ranges::count(repairs().at(0).faults, 10'000, &protocol::RepairFault::count) ==
               1;
      },
      "the whole storm");
  eventually([&] { return repairs().at(0).has_bundle; }, "the bundle");
  EXPECT_THAT(repairs(), SizeIs(1));
  EXPECT_THAT(demo.admin.run("sublet admin repairs bundle " + repair.id.text()),
              HasSubstr("GPU has fallen off the bus"));

  // H10
  demo.kill("agent");
  demo.kill("server");
  const Time restarted = SystemClock().now();
  eventually([&] { return node().last_seen_at > restarted + 2s; }, "reports");
  EXPECT_EQ(demo.alice.lease("pod").billed_seconds, at_the_fault);
  EXPECT_EQ(demo.alice.lease("pod").state, LeaseState::impaired);

  // H4: the reboot brings it back, and it still fails under load.
  for (const protocol::Gpu& each : node().gpus) {
    if (each.facts.uuid == gpu) put(demo.fault(fmt::format("bad-memory-{}", each.facts.index)));
  }
  demo.admin.run("sublet admin repairs proceed " + repair.id.text());
  const protocol::Repair failed = await_repair(RepairState::rma);
  EXPECT_EQ(failed.tests.at(0).failure()->name, "memory");

  // Its lease takes another GPU of the node meanwhile.
  demo.alice.await_state("pod", LeaseState::active);
  EXPECT_NE(demo.alice.lease("pod").gpus.at(0).uuid, gpu);
  EXPECT_EQ(demo.alice.inside("pod", "cat /workspace/file"), "kept");
  EXPECT_EQ(demo.free_gpus(), 6);

  // H9: with no restart of the agent.
  inject(gpu, "--mend");
  demo.admin.run("sublet admin repairs validate " + repair.id.text());
  EXPECT_EQ(await_repair(RepairState::closed).outcome, protocol::RepairOutcome::repaired);
  eventually([&] { return demo.free_gpus() == 7; }, "the GPU on sale");
}

TEST_F(BreakFix, AResetKeepsThePodsDiskAndLeavesItsNeighbourRunning) {
  const std::string gpu = demo.launch("pod").gpus.at(0).uuid;
  demo.launch("share", "--gpus 1/8");
  demo.alice.inside("pod", "echo kept >/workspace/file");
  const std::string neighbour = demo.alice.inside("share", "cut -d' ' -f22 /proc/1/stat");
  put(driver() / "usr/bin/dcgmi", "#!/bin/sh\necho \"$@\" >\"$(dirname \"$0\")/asked\"\n", 0755);
  put(driver() / "usr/bin/all_reduce_perf", "#!/bin/sh\n[ -n \"$CUDA_VISIBLE_DEVICES\" ]\n", 0755);
  inject(gpu, "--xid 48");
  demo.alice.await_state("pod", LeaseState::impaired);
  demo.alice.run("sublet reset-gpus pod");
  const protocol::Repair repair = await_repair(RepairState::closed);
  EXPECT_EQ(repair.resets, 1);
  EXPECT_THAT(repair.tests.at(0).steps,
              AllOf(SizeIs(6), testing::Each(testing::Field(&protocol::TestStep::result,
                                                            protocol::TestResult::passed))));
  EXPECT_THAT(host::read_value(driver() / "usr/bin/asked"), HasSubstr("diag -r 1 -i "));
  demo.alice.await_state("pod", LeaseState::active);
  EXPECT_EQ(demo.alice.inside("pod", "cat /workspace/file"), "kept");
  EXPECT_EQ(demo.alice.inside("share", "cut -d' ' -f22 /proc/1/stat"), neighbour);
  EXPECT_THAT(demo.alice.fail("sublet reset-gpus share"), HasSubstr("neighbours' work"));
}

TEST_F(BreakFix, AHandOverCheckKeepsASlowGpuFromItsBuyer) {
  put(demo.fault("slow-3"), "until-reset");
  EXPECT_THAT(demo.alice.fail("sublet launch --gpus 8 --image " + demo.file().image),
              HasSubstr("did not start: one of its GPUs"));
  EXPECT_THAT(await_repair(RepairState::closed).summary, HasSubstr("hand-over check: bandwidth"));
  eventually([&] { return demo.free_gpus() == 8; }, "all on sale");
  demo.launch("whole", "--gpus 8");
}

TEST_F(BreakFix, H5AProbeThatHangsIsAFaultAndTheOthersGoOn) {
  const host::Path port = driver() / "sys/class/infiniband/mlx5_0/ports/1/state";
  put(port, "1: DOWN");
  EXPECT_EQ(await_repair(RepairState::inspection).summary, "mlx5_0:1: it is down");
  put(port, "4: ACTIVE");
  await_repair(RepairState::closed);

  must(host::remove_tree(port));
  ASSERT_EQ(mkfifo(port.c_str(), 0644), 0);
  put(demo.fault("hang"));
  eventually([&] { return repairs("").size() == 2; }, "both probes written up");
  for (const protocol::Repair& repair : repairs(""))
    EXPECT_EQ(repair.faults.at(0).code, "probe_hung");
  inject(node().gpus.at(0).facts.uuid, "--xid 95");
  eventually([&] { return repairs("").size() == 3; }, "the kernel's log still read");
}

TEST_F(BreakFix, CountersAndNvmlsEventsAreHeardWithoutTheKernelsLog) {
  put(demo.fault("remap-1"), "until-reset");
  EXPECT_EQ(await_repair(RepairState::closed).summary, "a memory row waits to be remapped");
  put(demo.fault("pcie-2"));
  EXPECT_THAT(await_repair(RepairState::inspection, 2).summary, HasSubstr("8 of 16 lanes"));
  must(host::write_to(must(host::open_file(driver() / "events", O_WRONLY | O_APPEND)), "4 119\n"));
  EXPECT_THAT(await_repair(RepairState::closed, 3).summary, HasSubstr("Xid 119"));
}

TEST(BreakFixAcrossNodes, MovesALeaseThatOptedInAndWipesWhatItLeft) {
  const Demo demo({"--nodes", "2"});
  const protocol::Lease before = demo.launch("job", "--gpus 8 --on-fault replace");
  demo.alice.inside("job", "echo old >/workspace/file");
  demo.admin.run(fmt::format("sublet sim fault --data '{}' --gpu {} --xid 48", demo.data().native(),
                             before.gpus.at(0).uuid));
  eventually(
      [&] {
        const protocol::Lease now = demo.alice.lease("job");
        return now.state == protocol::LeaseState::active && now.node != before.node;
      },
      "the lease on the other node");
  EXPECT_EQ(demo.alice.inside("job", "ls /workspace; nvidia-smi -L | wc -l"), "8");
  eventually([&] { return demo.free_gpus() == 8; }, "the first node back on sale");
  eventually(
      [&] {
        return sh(fmt::format("ls -d '{}'/demo-*/agent/pods/* | wc -l", demo.data().native()))
            .starts_with("1");
      },
      "the old disk wiped");
}

using History = OnBothDatabases;
ON_BOTH_DATABASES(History);

TEST_P(History, FillsTheDemoAndIsLabelled) {
  const Scratch scratch;
  const Demo demo(
      GetParam() == store::Dialect::sqlite
          ? host::Arguments{"--history", "40"}
          : host::Arguments{"--history", "8", "--database", empty_database(GetParam(), scratch)});
  EXPECT_THAT(demo.process.output(), Not(HasSubstr("broke a promise")));
  const auto figures = demo.admin.json<protocol::Operations>("sublet admin operations");
  EXPECT_GT(figures.provisioning.count, 10);
  EXPECT_GT(figures.occupancy, *Percent::parse("20"));
  EXPECT_THAT(sh(fmt::format("curl -s -H 'Authorization: Bearer {}' {}/operator/v1/overview",
                             demo.file().operator_key, demo.file().operator_url)),
              HasSubstr("\"simulated_until\":\"20"));
  EXPECT_THAT(demo.admin.run("sublet admin nodes ls"), Not(HasSubstr("simulated-")));
  demo.launch("pod");
}

}  // namespace
}  // namespace sublet
