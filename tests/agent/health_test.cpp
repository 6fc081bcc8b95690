#include <fcntl.h>

#include "agent/health/card_rules.hpp"
#include "agent/health/host_parts.hpp"
#include "agent/health/kernel_tail.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

std::vector<std::string> details_of(const std::vector<agent::FaultLog::Condition>& conditions) {
  std::vector<std::string> all;
  all.reserve(conditions.size());
  for (const auto& condition : conditions) all.push_back(condition.fault.detail);
  return all;
}

TEST(FaultLogs, KeepAnXidThroughRestartsUntilAValidationThatBeganAfterIt) {
  const Scratch scratch;
  const protocol::Fault xid{
      "xid", protocol::Component::gpu, "GPU-1", protocol::Remedy::reset_gpu, true, "Xid 48", 48};
  const std::vector<std::string> gpus{"GPU-1"};
  EXPECT_TRUE(agent::FaultLog(scratch / "faults", "first").latch(xid, 5s));
  agent::FaultLog log(scratch / "faults", "second");
  EXPECT_TRUE(log.impairment_of(gpus));
  EXPECT_FALSE(log.impairment_of(std::vector<std::string>{"GPU-2"}));
  EXPECT_FALSE(log.latch(xid, 20s));
  log.validated("GPU-1", 10s);
  EXPECT_TRUE(log.impairment_of(gpus));
  log.validated("GPU-1", 30s);
  EXPECT_FALSE(log.impairment_of(gpus));
  log.acknowledge(log.all());
  EXPECT_THAT(agent::FaultLog(scratch / "faults", "second").all(), IsEmpty());
}

TEST(FaultLogs, ShowAConditionOnlyOnceItHasLasted) {
  agent::FaultLog log({}, "boot", {"ib9"});
  const std::vector<agent::FaultLog::Condition> found{
      {{"hot", protocol::Component::gpu, "GPU-1"}, 1min},
      {{"link_down", protocol::Component::link, "ib9"}}};
  EXPECT_FALSE(log.set_conditions("probe", found, 10s));
  EXPECT_FALSE(log.set_conditions("probe", {}, 50s));
  EXPECT_FALSE(log.set_conditions("probe", found, 80s));
  EXPECT_TRUE(log.set_conditions("probe", found, 140s));
  ASSERT_THAT(log.all(), SizeIs(1));
  EXPECT_EQ(log.all()[0].since_ms, 80'000);
  EXPECT_TRUE(log.set_conditions("probe", {}, 150s));
  EXPECT_TRUE(log.all()[0].over);
}

TEST(CardRules, NameEachCounterThatIsOutOfLine) {
  agent::Bests bests;
  agent::Card card{.vitals = {0, false, false, 16, 40, 89, false, 18}};
  EXPECT_THAT(conditions_of(card, bests, 1min), IsEmpty());
  EXPECT_THAT(conditions_of(agent::Card{.facts = {"with no counters"}}, bests, 1min), IsEmpty());
  card.vitals = {2, true, true, 8, 91, 89, true, 17};
  EXPECT_THAT(details_of(conditions_of(card, bests, 1min)),
              ElementsAre("2 uncorrected memory errors", HasSubstr("waits to be remapped"),
                          HasSubstr("could not be remapped"), HasSubstr("8 of 16 lanes"),
                          HasSubstr("91 °C"), "17 of its 18 NVLinks are up"));
}

TEST(HostParts, HaveAFaultWhenTheyDoLessThanTheyHaveDone) {
  const Scratch root;
  const auto link = [&](const std::string& name, const char* state, const char* speed) {
    root.write("sys/class/net/" + name + "/device/vendor", "0x15b3");
    root.write("sys/class/net/" + name + "/operstate", state);
    root.write("sys/class/net/" + name + "/speed", speed);
  };
  link("eth0", "up", "100000");
  link("uncabled", "down", "-1");
  root.write("sys/class/net/veth1/operstate", "up");
  root.write("sys/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n");
  root.write("sys/class/infiniband/mlx5_0/ports/1/rate", "400 Gb/sec (4X NDR)\n");
  for (const auto& [name, value] :
       {std::pair{"state", "live"}, {"transport", "pcie"}, {"address", "0000:01:00.0"}})
    root.write(std::string("sys/class/nvme/nvme0/") + name, value);
  const auto found = [&] {
    agent::Bests bests(root / "bests.json");
    return details_of(conditions_of(agent::read_host_parts(root.path()), bests, 0s));
  };
  EXPECT_THAT(found(), IsEmpty());
  link("eth0", "up", "25000");
  root.write("sys/class/infiniband/mlx5_0/ports/1/state", "1: DOWN\n");
  must(host::remove_tree(root / "sys/class/net/veth1"));
  must(host::remove_tree(root / "sys/class/nvme"));
  EXPECT_THAT(found(), ElementsAre("eth0: it runs at 25000 of 100000 Mb/s", "mlx5_0:1: it is down",
                                   "nvme-0000:01:00.0: it has gone"));
}

TEST(FaultLogs, CountAnXidOnceWhenNvmlIsHeardBeforeTheKernel) {
  agent::FaultLog log({}, "boot");
  protocol::Fault fault{"xid", protocol::Component::gpu, "GPU-1", protocol::Remedy::reboot_node};
  fault.count = 0;
  EXPECT_TRUE(log.latch(fault, 1s));
  EXPECT_EQ(log.all().at(0).count, 1);
  fault.count = 1;
  EXPECT_FALSE(log.latch(fault, 1s));
  EXPECT_FALSE(log.latch(fault, 2s));
  EXPECT_EQ(log.all().at(0).count, 2);
}

TEST(KernelTails, GoOnFromWhereTheLastAgentLeftOff) {
  const Scratch scratch;
  const host::Descriptor log = must(host::open_file(
      scratch.write("kmsg", "4,1,1000,-;before the first agent\n"), O_WRONLY | O_APPEND));
  const auto open = [&](const char* boot) {
    return must(agent::KernelTail::open(scratch / "kmsg", scratch / "cursor", boot));
  };
  EXPECT_THAT(open("first").next(), IsEmpty());
  must(host::write_to(log, "4,2,2000,-;while none ran\n SUBSYSTEM=pci\n4,3,3000,-;half a li"));
  const auto records = open("first").next();
  ASSERT_THAT(records, SizeIs(1));
  EXPECT_EQ(records[0].at, 2ms);
  EXPECT_THAT(open("second").next(), SizeIs(2));
}

}  // namespace
}  // namespace sublet
