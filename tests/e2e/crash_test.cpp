// Kills the real server, and then the real agent, at each step that it logs in a lease's life. A
// new step is covered without a change here.
#include "e2e/demo.hpp"
#include "protocol/billing.hpp"
#include "protocol/invoices.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseState;

class Crashes : public testing::Test {
 public:
  void live_once() {
    const User& alice = demo.alice;
    const Time began = SystemClock().now();
    const Lease lease = demo.launch("job", "--gpus 8 -- sh -c 'echo ran >> /runs; exec sh'");
    eventually([&] { return alice.attempt("sublet ssh job cat /runs").output == "ran\n"; },
               "the command run once");
    eventually([&] { return alice.lease("job").billed_seconds > 0; }, "a second billed");
    alice.run("sublet stop job; sublet start job");
    eventually([&] { return alice.attempt("sublet ssh job cat /runs").output == "ran\nran\n"; },
               "the command run again");
    const auto ended = alice.json<Lease>("sublet rm job");

    EXPECT_EQ(ended.state, LeaseState::ended);
    EXPECT_LE(1s * ended.billed_seconds, SystemClock().now() - began);
    EXPECT_THAT(alice.json<protocol::Page<Lease>>("sublet ls --all").items, SizeIs(++lives));
    EXPECT_EQ(demo.free_gpus(), 8);
    eventually([&] { return demo.traces_of_pods().empty(); }, "every trace of the pod gone");
    eventually([&] { return !sh("losetup -a").contains(lease.id.text()); }, "the loop device go");
    // Verifying also proves that no second is billed twice.
    const auto invoice =
        demo.admin.json<protocol::Invoice>("sublet admin invoices issue first-tenant");
    ASSERT_THAT(invoice.lines, SizeIs(1));
    EXPECT_EQ(invoice.lines[0].seconds, ended.billed_seconds);
    alice.run(fmt::format("sublet invoice evidence {} | sublet invoice verify -", invoice.id));
  }

  // Returns how many steps there were.
  int crash_at_each(const std::string& message) {
    for (int step = 1; !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("a crash at step {}", step));
      plans.write("plan", fmt::format("{:03} {}", step, message));
      live_once();
      if (host::exists(plans / "plan")) return step - 1;
    }
    return 0;
  }

  Scratch plans;
  Demo demo{{},
            {"LD_PRELOAD=" + (build_folder() / "tests/libcrash-at-step.so").native(),
             "CRASH_PLAN=" + (plans / "plan").native()}};
  size_t lives = 0;
};

TEST_F(Crashes, OfTheServerAtEachStepLeaveNoOrphanLeakOrDoubleCharge) {
  EXPECT_GE(crash_at_each("lease moved"), 11);
}

TEST_F(Crashes, OfTheAgentAtEachStepLeaveNoOrphanLeakOrDoubleCharge) {
  EXPECT_GE(crash_at_each("pod moved"), 21);
}

TEST_F(Crashes, OfEitherDoNotDisturbARunningPodOrItsSessions) {
  const Lease lease = demo.launch("job");
  Daemon session(
      {"sh", "-c",
       fmt::format("ssh {} pod 'echo in; until [ -e /done ]; do sleep 0.1; done; echo survived'",
                   demo.alice.ssh_options(lease))});
  eventually([&] { return session.output() == "in\n"; }, "the session open");
  for (const char* victim : {"server", "agent", "server", "agent"}) {
    demo.kill(victim);
    const int64_t billed = demo.alice.lease("job").billed_seconds;
    eventually([&] { return demo.alice.lease("job").billed_seconds > billed; }, "the meter go on");
  }
  demo.alice.inside("job", "touch /done");
  eventually([&] { return !session.is_running(); }, "the session end");
  EXPECT_EQ(session.output(), "in\nsurvived\n");
}

TEST_F(Crashes, OfAContainerBringItBackOverTheSameDisk) {
  demo.launch("job");
  demo.alice.inside("job", "echo saved > /file; kill -9 1; kill -TERM 1; sync");
  const std::string init = sh("cat /run/sublet[0-9a-z]*/pods/*/pid");
  EXPECT_EQ(demo.alice.inside("job", "cat /file"), "saved");
  sh("kill -9 " + init);
  eventually([&] { return demo.alice.run("sublet show job").contains("recovered"); },
             "the lease recover");
  EXPECT_EQ(demo.alice.inside("job", "cat /file"), "saved");
  EXPECT_THAT(demo.alice.run("sublet show job"), HasSubstr("its container ended"));
}

}  // namespace
}  // namespace sublet
