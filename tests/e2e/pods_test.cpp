#include <set>

#include <fcntl.h>

#include <csignal>

#include "e2e/demo.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"

namespace sublet {
namespace {

using protocol::GpuState;
using protocol::Lease;
using protocol::LeaseState;

TEST(Pods, AreFitForMachineLearningAndApartFromEachOther) {
  Demo demo;
  const User& alice = demo.alice;
  const Lease small = demo.launch("small", "-e NVIDIA_VISIBLE_DEVICES=all"),
              large = demo.launch("large", "--gpus 4");
  EXPECT_EQ(large.resources.memory_bytes, 4 * small.resources.memory_bytes);
  EXPECT_EQ(alice.inside("small",
                         "nvidia-smi -L | wc -l; mknod /gpu c 195 1 2>/dev/null || echo refused"),
            "1\nrefused");
  EXPECT_EQ(alice.inside("large", "df -k /dev/shm | awk 'NR == 2 { print $2 }'"),
            std::to_string(large.resources.memory_bytes / 2 / kKiB));
  EXPECT_EQ(alice.inside("small", "ulimit -l"), sh("ulimit -Hl"));

  const std::string first_uid = "awk '{ print $2 }' /proc/self/uid_map";
  EXPECT_THAT((std::set<std::string>{alice.inside("small", first_uid),
                                     alice.inside("large", first_uid), "0"}),
              SizeIs(3));
  alice.inside("large",
               "echo private > /tmp/private; echo private > /dev/shm/private; sleep 4242 "
               "</dev/null >/dev/null 2>&1 &");
  EXPECT_EQ(
      alice.inside("small", "ls /tmp /dev/shm | grep private || true; ps | grep '424[2]' || true"),
      "");
  EXPECT_EQ(alice.inside("small",
                         "for f in /.sublet/tools/bin/x /.sublet/pod/x /usr/bin/nvidia-smi; do ! "
                         "touch $f 2>/dev/null || echo $f; done"),
            "");

  // Orphans are reaped, and the image's shell is still there.
  alice.inside("small", "for i in 1 2 3; do (true &); done");
  eventually([&] { return alice.inside("small", "ps -o stat | grep -c Z || true") == "0"; },
             "no zombie");
  EXPECT_EQ(alice.inside("small", "ps -o args | grep -c '^/bin/sh$'"), "1");
}

TEST(Pods, AreHeldToTheirLimits) {
  Site site("pods = { memory_percent = 4, processes_per_gpu = 50, io_per_gpu = '2MiB' }");
  site.open();
  const Registry registry(5000, false);
  const Lease lease = site.alice.launch("--name pod --image " + registry.push("busybox"));
  const auto inside = [&](const std::string& script) { return site.alice.inside("pod", script); };

  EXPECT_EQ(
      inside("cd /sys/fs/cgroup; cat cpu/cpu.cfs_quota_us 2>/dev/null || cut -d' ' -f1 cpu.max"),
      std::to_string(lease.resources.cpu_millis * 100));
  EXPECT_EQ(inside(fmt::format("dd if=/dev/zero of=/dev/null bs={} count=1 2>/dev/null || echo $?",
                               2 * lease.resources.memory_bytes)),
            "137");
  EXPECT_THAT(
      inside("(for i in $(seq 60); do sleep 3 & done) 2>&1 >/dev/null </dev/null || true; echo"),
      HasSubstr("can't fork"));
  eventually(
      [&] { return site.alice.attempt("sublet ssh pod 'pgrep sleep | wc -l'").output == "0\n"; },
      "the sleepers end");
  // A lower bound, which a slow machine cannot break.
  const Duration began = monotonic_now();
  inside("dd if=/dev/zero of=/file bs=1M count=8 oflag=direct 2>/dev/null");
  EXPECT_GT(monotonic_now() - began, 3s);
  EXPECT_EQ(site.alice.lease("pod").state, LeaseState::active);
}

TEST(Pods, KeepAFullDiskOverAStopAndLeaveNothingOfItToTheNextTenant) {
  Demo demo;
  demo.admin.run("sublet admin offers set h100 --disk-gib 1");
  const Lease first = demo.launch("pod");
  EXPECT_THAT(demo.alice.inside(
                  "pod", R"(echo marker > /workspace/file; rm /bin/vi; echo gone > /dev/shm/file
                                          fallocate -l 2G /large 2>&1 || true; cat /dev/zero >> /etc/hosts 2>/dev/null || true)"),
              HasSubstr("No space left"));
  EXPECT_THAT(demo.alice.run("sublet stop pod 2>&1"), HasSubstr("keeps the disk"));
  EXPECT_EQ(demo.free_gpus(), 8);
  const Lease neighbour = demo.bob.launch("--name next --image " + demo.file().image);
  EXPECT_EQ(neighbour.gpus.at(0).uuid, first.gpus.at(0).uuid);
  EXPECT_EQ(demo.bob.inside("next", "ls /workspace"), "");

  const auto second = demo.alice.json<Lease>("sublet start pod");
  EXPECT_EQ(
      demo.alice.inside(
          "pod", "rm /large; cat /workspace/file; ls /dev/shm; test ! -e /bin/vi; touch /new"),
      "marker");
  EXPECT_THAT(demo.alice.inside("pod", "nvidia-smi -L"),
              AllOf(HasSubstr(second.gpus.at(0).uuid), Not(HasSubstr(first.gpus[0].uuid))));
  demo.alice.run("sublet rm pod");
  demo.bob.run("sublet rm next");
  eventually([&] { return demo.traces_of_pods().empty(); }, "every trace of the pods gone");
}

TEST(Pods, StreamTheirOutputAndKeepItAfterTheyEnd) {
  Demo demo;
  demo.launch(
      "job",
      R"(--on-exit terminate -- sh -c 'echo first; until [ -e /go ]; do sleep 0.1; done; seq 50000; echo last >&2; exit 3')");
  Daemon follower(
      {demo.alice.programs / "sublet", "logs", "-f", "job"},
      {"SUBLET_URL=" + demo.file().url, "SUBLET_API_KEY=" + demo.file().tenants[0].key});
  eventually([&] { return follower.output() == "first\n"; }, "the first line");
  (void)demo.alice.attempt("sublet ssh job touch /go");
  eventually([&] { return !follower.is_running(); }, "the follower end with the pod");
  EXPECT_EQ(demo.alice.lease("job").exit_status, 3);
  EXPECT_EQ(demo.alice.lease("job").state, LeaseState::ended);
  // The two streams are not ordered between themselves.
  EXPECT_EQ(demo.alice.run("sublet logs job | tr -d -c 0-9 | md5sum"),
            sh("seq 50000 | tr -d '\\n' | md5sum"));
  EXPECT_TRUE(follower.output() == demo.alice.run("sublet logs job") + "\n");
  EXPECT_TRUE(follower.output().contains("last\n"));
}

TEST(Pods, AreToldOfAStopAndCannotHoldItUp) {
  Demo demo;
  demo.launch(
      "job",
      R"(-- sh -c 'trap "echo saving > /note" TERM; touch /armed; while :; do sleep 0.1; done')");
  demo.alice.inside("job", "until [ -e /armed ]; do sleep 0.1; done");
  // Ten seconds of running earn one of grace.
  eventually([&] { return demo.alice.lease("job").billed_seconds >= 10; }, "ten seconds billed");
  demo.alice.run("sublet stop job; sublet start job");
  EXPECT_EQ(demo.alice.inside("job", "cat /note"), "saving");
}

TEST(Pods, L6LeaveAGpuOffSaleUntilTheDriverShowsItEmpty) {
  Demo demo;
  demo.launch("job", "--gpus 8");
  for (const char* fault : {"process-2", "memory-5"}) must(host::write_file(demo.fault(fault), ""));
  demo.alice.run("sublet rm job");
  EXPECT_EQ(demo.free_gpus(), 6);
  EXPECT_EQ(demo.admin.json<protocol::Node>("sublet admin nodes show demo-1").gpus.at(5).state,
            GpuState::quarantined);
  demo.kill("agent");
  must(host::remove_tree(demo.fault("memory-5")));
  eventually([&] { return demo.free_gpus() == 7; }, "one GPU back on sale");
}

TEST(Pods, L7AreImpairedAloneWhenTheirGpuFallsOffTheBus) {
  Demo demo;
  demo.launch("hit");
  demo.launch("spared");
  must(host::write_file(demo.fault("lost-0"), ""));
  demo.alice.await_state("hit", LeaseState::impaired);
  const int64_t billed = demo.alice.lease("hit").billed_seconds,
                other = demo.alice.lease("spared").billed_seconds;
  eventually([&] { return demo.alice.lease("spared").billed_seconds > other + 1; },
             "the other meter go on");
  EXPECT_EQ(demo.alice.lease("hit").billed_seconds, billed);
  EXPECT_EQ(demo.free_gpus(), 6);
  demo.kill("agent");
  demo.alice.run("sublet rm hit");
  EXPECT_EQ(demo.launch("next").resources.memory_bytes,
            demo.alice.lease("spared").resources.memory_bytes);
  demo.alice.run("sublet rm next");
  EXPECT_EQ(demo.free_gpus(), 6);
}

TEST(Pods, LetTheirOwnerBackInWhenTheirCommandIsGone) {
  Demo demo;
  demo.launch("job", "--on-exit stop -- /bin/sh -c 'rm /bin/sh; echo result > /result'");
  demo.alice.await_state("job", LeaseState::stopped);
  demo.alice.run("sublet start job --on-exit keep");
  eventually([&] { return demo.alice.lease("job").exit_status == 127; }, "the command fail");
  EXPECT_EQ(demo.alice.run("sublet ssh job cat /result"), "result");
  eventually([&] { return demo.alice.run("sublet logs job").contains("is not in the image"); },
             "the reason in the output");
}

TEST(Pods, CannotHoldUpTheAgentThroughTheirStatusFile) {
  Demo demo;
  demo.launch("job");
  // As the pod's root could. The kernel would make an ordinary open wait 45 seconds.
  const auto status =
      must(host::open_file(sh("echo /run/sublet*/data/pods/*/disk/status"), O_RDONLY));
  std::signal(SIGIO, SIG_IGN);
  eventually([&] { return fcntl(status.get(), F_SETLEASE, F_WRLCK) == 0; }, "a lease on the file");
  const int64_t billed = demo.alice.lease("job").billed_seconds;
  eventually([&] { return demo.alice.lease("job").billed_seconds > billed + 3; },
             "the meter go on");
  EXPECT_THAT(demo.alice.run("sublet show job"), Not(HasSubstr("impaired")));
}

}  // namespace
}  // namespace sublet
