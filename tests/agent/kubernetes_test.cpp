#include "agent/kubernetes/eighths.hpp"
#include "agent/kubernetes/gauges.hpp"
#include "base/text.hpp"
#include "support/scratch.hpp"

namespace sublet::agent::kubernetes {
namespace {

// Two cards of 81 GiB, of which the driver has one, and the pods a to d.
class PodTallies : public testing::Test {
 public:
  PodTallies() {
    for (int index = 0; index < 2; ++index)
      node.cards.push_back(
          {{fmt::format("GPU-{}", index), 81 * kGiB, kGiB, 0, 0, 0}, index, index, "H100"});
    roster.grants.emplace();
    for (const char pod : {'a', 'b', 'c', 'd'})
      roster.pods[uid(pod)] = {"ml", {pod}, "team", "", {{"main", std::string(64, pod)}}};
  }

  static std::string uid(char pod) {
    return std::string(32, pod);
  }  // NOLINT: braces make two letters.
  static std::string cgroup(char pod) {
    return fmt::format("/kubepods/pod{}/{}", uid(pod), std::string(64, pod));
  }
  void give(char pod, const std::string& device) {
    roster.grants->push_back({uid(pod), "main", device});
  }
  GpuProcess& run(const std::string& group, int64_t gib, int percent = 0, size_t card = 0) {
    Activity& activity = node.cards[card].activity;
    activity.used_bytes += gib * kGiB;
    if (activity.percent) *activity.percent += percent;
    return activity.processes.emplace_back(GpuProcess{
        .pid = ++pids, .bytes = gib * kGiB, .percent = percent, .cgroup = group, .born = 5});
  }
  void sample() {
    const NodeTally tally = tallier.take(node, roster, 10s);
    trespasses = auditor.examine(node, roster, tally);
    Exposition made;
    add_gauges(made, "n", node, roster, tally, trespasses);
    page = made.text();
  }
  // The values of the first card's series that have that label.
  std::vector<double> values(const std::string& metric, const std::string& label = "",
                             double unit = 1) const {
    std::vector<double> all;
    for (const std::string_view line : text::split(page, '\n')) {
      if (line.starts_with("sublet_" + metric + "{") && line.contains("GPU-0") &&
          line.contains(label))
        all.push_back(std::stod(std::string(line.substr(line.rfind(' ')))) / unit);
    }
    return all;
  }
  double mystery(const std::string& reason) const {
    return values("card_unattributed_bytes", reason, kGiB).at(0);
  }
  std::vector<std::string> audit() {
    sample();
    sample();
    std::vector<std::string> all;
    all.reserve(trespasses.size());
    for (const Trespass& each : trespasses)
      all.push_back(fmt::format("{} {} {}", each.pod[0], each.gpu, name_of(each.evidence)));
    return all;
  }

  NodeSample node;
  Roster roster;
  Scratch proc;
  Tallier tallier{{"gpu-operator"}};
  Auditor auditor{{"gpu-operator"}, proc.path()};
  std::set<Trespass> trespasses;
  std::string page;
  int pids = 100;
};

TEST_F(PodTallies, S16S17S18S25TimeSlicedPodsEachHaveTheirOwnFiguresAndNoneTheCards) {
  for (int replica = 0; replica < 4; ++replica)
    roster.offered.insert(fmt::format("GPU-0::{}", replica));
  give('a', "GPU-0::0");
  give('b', "GPU-0::1");
  give('c', "GPU-0::3");
  run(cgroup('a'), 10, 30);
  run(cgroup('b'), 12, 20);
  run(cgroup('b') + "/inner", 18, 20);
  node.cards[0].activity.percent = 80;
  node.cards[0].engines = {400'000, 200'000};
  sample();
  node.cards[0].activity.energy_mj = 5'000'000;
  sample();
  EXPECT_THAT(values("pod_gpu_allocated_ratio"), ElementsAre(0.25, 0.25, 0.25));
  EXPECT_THAT(values("pod_gpu_memory_requested_bytes", "", kGiB), ElementsAre(20, 20, 20));
  EXPECT_THAT(values("pod_gpu_memory_held_bytes", "", kGiB), ElementsAre(10, 30, 0));
  EXPECT_THAT(values("card_memory_bytes", "", kGiB), ElementsAre(40, 30, 10, 1, 0));
  EXPECT_THAT(values("pod_gpu_kernel_time_ratio"), ElementsAre(0.3, 0.4, 0));
  EXPECT_THAT(values("card_unattributed_kernel_time_ratio"), ElementsAre(0.1));
  EXPECT_THAT(values("pod_gpu_power_watts"), ElementsAre(150, 200, 0));
  EXPECT_THAT(values("card_unattributed_power_watts"), ElementsAre(150));
  EXPECT_THAT(values("card_sm_activity_ratio"), ElementsAre(0.4));
  EXPECT_THAT(page,
              AllOf(Not(HasSubstr("pod_gpu_sm")), Not(HasSubstr("pod_gpu_memory_bandwidth"))));
}

TEST_F(PodTallies, S19EveryFormOfIdLeadsToItsCardOrInstance) {
  node.cards[1].instances = {{1, {"MIG-x"}}, {13, {"MIG-y", "MIG-z"}}};
  const Place whole{1}, instance{1, 13};
  for (const char* id : {"GPU-1", "GPU-1::7", "1", "nvidia1", "nvidia1/vgpu3"})
    EXPECT_EQ(place_named(node, id), whole) << id;
  for (const char* id :
       {"MIG-y", "MIG-z::2", "nvidia1/gi13", "nvidia1/gi13/vgpu0", "MIG-GPU-1/13/0"})
    EXPECT_EQ(place_named(node, id), instance) << id;
  for (const char* id : {"", "MIG-w", "nvidia1/gi2", "GPU-2"})
    EXPECT_EQ(place_named(node, id), std::nullopt) << id;
}

TEST_F(PodTallies, MigPodsHaveTheirInstancesPartAndNoKernelTime) {
  node.cards[0].activity.percent.reset();
  node.cards[0].instances = {{1, {"MIG-x"}, 40 * kGiB, {500'000}}, {5, {"MIG-y"}, 10 * kGiB}};
  give('a', "MIG-x");
  give('b', "MIG-y");
  run(cgroup('a'), 4).instance = 1;
  run(cgroup('b'), 2).instance = 1;
  EXPECT_THAT(audit(), ElementsAre("b GPU-0 process"));
  EXPECT_THAT(values("pod_gpu_allocated_ratio"), ElementsAre(0.5, 0.125));
  EXPECT_THAT(values("mig_sm_activity_ratio", "MIG-x"), ElementsAre(0.5));
  EXPECT_THAT(page, Not(HasSubstr("pod_gpu_kernel_time")));
}

TEST_F(PodTallies, S21UnderMpsTheServerIsTheDriversAndASecondCardIsFlagged) {
  give('a', "GPU-0::0");
  roster.pods[uid('d')].namespace_ = "gpu-operator";
  run(cgroup('a'), 6).under_mps = true;
  run(cgroup('a'), 1, 0, 1).under_mps = true;
  run(cgroup('d'), 2, 90).is_mps_server = true;
  run(cgroup('b'), 3).is_mps_server = true;  // Only by the name that it gave itself.
  EXPECT_THAT(audit(), ElementsAre("a GPU-1 process", "b GPU-0 process"));
  EXPECT_THAT(values("pod_gpu_memory_held_bytes", "", kGiB), ElementsAre(6, 3));
  EXPECT_THAT(values("card_memory_bytes", "driver", kGiB), ElementsAre(3));
  EXPECT_THAT(values("pod_gpu_kernel_time_ratio"), IsEmpty());
  EXPECT_THAT(values("card_unattributed_kernel_time_ratio"), ElementsAre(0.9));
}

TEST_F(PodTallies, WhatHasNoKnownPodIsUnattributedWithItsReason) {
  run("", 1);
  run("/some/new/runtime", 2);
  run(cgroup('e'), 4);
  run(cgroup('a'), 8);
  node.cards[0].activity.used_bytes += 16 * kGiB;
  sample();
  // Its process has died, and another pod's has its id.
  GpuProcess& listed = node.cards[0].activity.processes.back();
  listed.cgroup = cgroup('b');
  listed.born = 900;
  sample();
  sample();
  EXPECT_THAT((std::vector{mystery("process_gone"), mystery("unknown_cgroup"),
                           mystery("unknown_pod"), mystery("pid_reused"), mystery("no_process")}),
              ElementsAre(1, 2, 4, 8, 16));
  EXPECT_THAT(values("card_memory_bytes", "", kGiB), ElementsAre(0, 0, 49, 1, 31));
  listed.bytes += kGiB;
  sample();
  EXPECT_THAT(values("pod_gpu_memory_held_bytes", "pod=\"b\"", kGiB), ElementsAre(9));
}

TEST_F(PodTallies, AnAllocationThatCannotBeKnownIsUnattributedAndAccusesNobody) {
  roster.offered = {"GPU-0::0", "GPU-0::1"};
  roster.grants->push_back({"", "main", "GPU-0::0"});
  sample();
  EXPECT_THAT(values("card_allocation_ratio"), ElementsAre(0, 0.5, 0.5));
  run(cgroup('a'), 8);
  give('a', "");
  EXPECT_THAT(audit(), IsEmpty());
  roster.grants.reset();
  EXPECT_THAT(audit(), IsEmpty());
  EXPECT_THAT(values("card_allocation_ratio"), ElementsAre(0, 1, 0));
  EXPECT_THAT(values("pod_gpu_memory_held_bytes", "", kGiB), ElementsAre(8));
}

TEST_F(PodTallies, PodsThatShareAClaimDivideIt) {
  give('a', "GPU-0");
  give('a', "GPU-0");
  give('b', "GPU-0");
  sample();
  EXPECT_THAT(values("pod_gpu_allocated_ratio"), ElementsAre(0.5, 0.5));
}

TEST_F(PodTallies, TheAuditFindsWhatAContainerCanSeeByEachKindOfEvidence) {
  roster.pods[uid('e')] = {"gpu-operator", "e", "", "", {{"main", std::string(64, 'e'), true}}};
  roster.pods[uid('f')] = {"ml", "f", "", "", {{"main", std::string(64, 'f'), false, "all"}}};
  for (const char pod : {'a', 'b', 'c', 'd', 'f'})
    proc.write(fmt::format("{}/cgroup", int{pod}), "0::" + cgroup(pod));
  give('a', "GPU-0");
  proc.write("97/mountinfo",
             "1 2 0:5 /nvidia0 /dev/nvidia0 ro\n1 2 0:5 /nvidia1 /dev/nvidia1 ro\n");
  roster.pods[uid('b')].containers[0].visible_devices = "1,7";
  give('c', "GPU-1");
  roster.pods[uid('c')].containers[0].is_privileged = true;
  proc.write("100/mountinfo", "1 2 8:1 /x /usr/lib64/libcuda.so.590.48.01 ro\n");
  // Its /dev shows that the runtime paid the variable no heed.
  proc.write("102/root/dev/null", "");
  sample();
  EXPECT_THAT(trespasses, IsEmpty());
  EXPECT_THAT(audit(), ElementsAre("a GPU-1 device", "b GPU-1 environment", "c GPU-0 privileged",
                                   "d  driver_files"));
}

TEST_F(PodTallies, LabelsStayText) {
  roster.node_labels["tier"] = "a\"} 1\nb\\";
  sample();
  EXPECT_THAT(page, HasSubstr(R"(value="a\"} 1\nb\\"} 1)"));
}

TEST(PluginEighths, ComeFromTheFullestCardWithRoomAndNeverFromTwo) {
  const kube::DeviceIds free{"GPU-a::0", "GPU-a::1", "GPU-a::2",
                             "GPU-b::6", "GPU-b::7", "GPU-c::3"};
  EXPECT_THAT(prefer_one_card(free, {}, 2), ElementsAre("GPU-b::6", "GPU-b::7"));
  EXPECT_THAT(prefer_one_card(free, {"GPU-a::2"}, 2), ElementsAre("GPU-a::2", "GPU-a::0"));
  EXPECT_EQ(must(EighthsOfCard::of(prefer_one_card(free, {}, 3))).name(), "GPU-a_00000111");
  EXPECT_THAT(refusal(EighthsOfCard::of(prefer_one_card(free, {}, 4))),
              HasSubstr("a share never spans cards"));
  for (const char* id : {"GPU-a", "GPU-a::8", "../x::1", "::"})
    EXPECT_THAT(refusal(EighthsOfCard::of({id})), HasSubstr("is not an eighth")) << id;
}

}  // namespace
}  // namespace sublet::agent::kubernetes
