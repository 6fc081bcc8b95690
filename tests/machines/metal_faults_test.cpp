// Metal nodes through a crash, a restore, a failed install and a BMC that misbehaves.
#include "control/metal/enrolment.hpp"
#include "machines/metal_nodes.hpp"

namespace sublet {
namespace {

TEST_P(MetalNodes, AreLeftAloneAfterARestoreUntilTheOperatorHasLooked) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  EXPECT_EQ(must(cloud.database().write(&control::metal::hold_all)), 1);
  const size_t boots = rack.boots.size();
  must(cloud.ask(alice, lease, "terminate"));
  run_for(5min);
  EXPECT_THAT(await_ticket(), HasSubstr("restored from a backup"));
  EXPECT_EQ(rack.boots.size(), boots);
  EXPECT_TRUE(answers());

  retry();
  run_until([&] { return cloud.state(lease) == LeaseState::ended; });
}

TEST_P(MetalNodes, ComeThroughACrashAtEachWrite) {
  put_on_sale();
  for (const bool after_commit : {false, true}) {
    for (int write = 1; write == 1 || std::exchange(has_crashed, false); ++write) {
      const LeaseId lease = order(alice);
      cloud.crash = {write, after_commit};
      run_until([&] { return cloud.state(lease) == LeaseState::active; });
      was_dirty = true;
      const CrashPlan plan = std::exchange(cloud.crash, {});
      must(cloud.ask(alice, lease, "terminate"));
      cloud.crash = plan;
      run_until([&] { return cloud.state(lease) == LeaseState::ended && is_on_sale(); });
      cloud.crash = {};
      ASSERT_FALSE(is_dirty) << write;
      ASSERT_LT(write, 40);
    }
  }
  EXPECT_EQ(
      must(cloud.admin.send<protocol::BmcPassword>("POST", "/operator/v1/metal/big-1/bmc-password"))
          .password,
      rack.state().password);
}

TEST_P(MetalNodes, AreTakenOffTheProvisioningNetworkWhenAReinstallFails) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  installer_runs = false;
  for (int count = 0; count < 3; ++count) ask(lease, "reinstall");
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "reinstall")), HasSubstr("3 reinstalls"));
  await_ticket();
  EXPECT_EQ(segment(), "none");
}

TEST_P(MetalNodes, ThatFailToInstallFreeTheClaimAndChargeNothing) {
  put_on_sale();
  install_failure = "the drive did not keep what was written";
  const LeaseId lease = order(alice);
  EXPECT_THAT(await_ticket(),
              HasSubstr("the drive did not keep what was written, in the last of 3 attempts"));
  run_until([&] { return cloud.state(lease) == LeaseState::failed; });
  EXPECT_THAT(cloud.lease(lease).gpus, IsEmpty());
  EXPECT_EQ(cloud.available(alice), money("1000"));
  install_failure.reset();
  retry();
  run_until([&] { return is_on_sale(); });
  EXPECT_FALSE(is_dirty);

  // An image that never answers is no fault of the server's.
  ssh_answers = false;
  const LeaseId mute = order(alice);
  run_until([&] { return cloud.state(mute) == LeaseState::failed && is_on_sale(); });
  EXPECT_EQ(cloud.lease(mute).failure->code, "image_no_ssh");
  EXPECT_FALSE(is_dirty);
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(MetalNodes, H8HaveABmcThatOmitsFieldsRestartedAfterBoundedRetries) {
  rack.with([](auto& state) { state.omits_fields = true; });
  put_on_sale();
  EXPECT_EQ(rack.state().restarts, 1);

  const LeaseId lease = rent(alice);
  rack.with([](auto& state) { state.omits_fields = state.stays_sick = true; });
  EXPECT_THAT(await_ticket(), HasSubstr("the BMC leaves out the PowerState"));
  run_for(2min);
  EXPECT_EQ(rack.state().restarts, 2);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  rack.with([](auto& state) { state.omits_fields = false; });
  run_until([&] { return cloud.state(lease) == LeaseState::active && is_on_sale(); });
}

TEST_P(MetalNodes, WithASlowBmcGetATicketAndAreThenLeftAlone) {
  cloud.policy.metal.bmc_timeout = 100ms;
  rack.with([](auto& state) { state.delay = 150ms; });
  must(enrol());
  EXPECT_THAT(await_ticket(), HasSubstr("cannot reach"));
  const size_t asked = rack.server.requests().size();
  run_for(1min);
  EXPECT_LE(asked, 11);
  EXPECT_LE(rack.server.requests().size(), 11);
}

TEST_P(MetalNodes, NeverSendARejectedPasswordAgain) {
  must(enrol("big-1", "SIM0001", "wrong"));
  EXPECT_THAT(await_ticket(), HasSubstr("rejected the password of admin"));
  foreman.reset();
  run_for(2min);
  EXPECT_EQ(rack.state().rejected_logins, 1);
  retry(R"({"bmc_password": "first password"})");
  run_until([&] { return is_on_sale(); });

  // The switch still shuts out a tenant whose lease is over.
  const LeaseId lease = rent(alice);
  rack.with([](auto& state) { state.password = "changed from inside", state.tokens.clear(); });
  await_ticket();
  must(cloud.ask(alice, lease, "terminate"));
  run_for(1min);
  EXPECT_EQ(rack.state().rejected_logins, 2);
  EXPECT_EQ(segment(), "none");
}

}  // namespace
}  // namespace sublet
