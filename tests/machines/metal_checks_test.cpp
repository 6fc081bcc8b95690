// What is checked before a server is trusted: its identity, its job's token, its drives and parts.
#include "machines/metal_nodes.hpp"

namespace sublet {
namespace {

TEST_P(MetalNodes, AreNotSwitchedThroughABmcThatHasBecomeAnothers) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  protocol::MetalSettings settings = node().settings;
  settings.port = "swp2";
  EXPECT_THAT(refusal(cloud.admin.send<protocol::MetalNode>(
                  "POST", "/operator/v1/metal/big-1/retry", protocol::MetalRetry{settings})),
              HasSubstr("node_in_use"));
  const size_t boots = rack.boots.size();
  rack.with([](auto& state) { state.serial = "ANOTHER"; });
  retry();
  ask(lease, "reboot");
  EXPECT_THAT(await_ticket(), HasSubstr("and not of SIM0001"));
  EXPECT_EQ(rack.boots.size(), boots);
}

TEST_P(MetalNodes, H7StayOffSaleWhileOneDriveIsNotErased) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  erased = WipeResult::failed;
  must(cloud.ask(alice, lease, "terminate"));
  EXPECT_THAT(await_ticket(), HasSubstr("Drive A is not erased"));
  EXPECT_EQ(receipt().result, WipeResult::failed);

  erased = WipeResult::erased;
  hardware.drives.pop_back();
  retry();
  EXPECT_THAT(await_ticket(), HasSubstr("Drive B is not erased"));
  EXPECT_EQ(cloud.state(lease), LeaseState::releasing);
  retry(R"({"accept_hardware": true})");
  run_until([&] { return is_on_sale(); });
  EXPECT_EQ(receipt().result, WipeResult::unconfirmed);
}

TEST_P(MetalNodes, AreErasedOnlyIfTheyAreTheOnesThatWereEnrolled) {
  cloud.add_node("gpu-1");
  cloud.launch(bob);
  EXPECT_THAT(refusal(enrol("gpu-1")), HasSubstr("gpu-1 has 1 lease"));
  EXPECT_THAT(refusal(cloud.admin.fetch("POST", "/operator/v1/metal/gpu-1/retry")),
              HasSubstr("not enrolled for metal"));
  EXPECT_EQ(at_the_door("/boot.ipxe?mac=52:54:00:00:00:01").body, "#!ipxe\nexit\n");
  rack.on = true;
  must(enrol("big-1", "ANOTHER"));
  EXPECT_THAT(await_ticket(), HasSubstr(R"(that of the server "SIM0001", and not of ANOTHER)"));
  EXPECT_TRUE(rack.on);
  EXPECT_EQ(rack.state().password, "first password");
  EXPECT_THAT(refusal(enrol("big-2")), HasSubstr("big-1 already has"));
}

TEST_P(MetalNodes, GiveAJobsTokenOnce) {
  installer_runs = false;
  must(enrol());
  run_for(10s);
  EXPECT_THAT(at_the_door("/boot.ipxe?mac=52:54:00:00:00:01").body,
              HasSubstr("sublet_job=http://10.0.8.1:8475/jobs/"));
  EXPECT_THAT(at_the_door("/boot.ipxe?mac=52:54:00:00:00:01").body,
              AllOf(Not(HasSubstr("jobs")), Not(HasSubstr("exit"))));
  EXPECT_EQ(at_the_door("/files/..%2Fmaster.key").status, 404);
  EXPECT_THAT(await_ticket(), HasSubstr("the installer was not asked for"));
}

TEST_P(MetalNodes, AreHeldToTheirBaselineAndTheirParts) {
  must(cloud.admin.send<protocol::MetalBaseline>(
      "PUT", "/operator/v1/metal-baselines",
      protocol::MetalBaseline{
          "Simulated server", {{"BIOS", "1.5"}}, {{"SecureBoot", R"("Enabled")"}}}));
  must(enrol());
  EXPECT_EQ(await_ticket(), "firmware BIOS is 1.4, and should be 1.5");
  EXPECT_EQ(rack.state().bios.at("SecureBoot"), R"("Enabled")");
  rack.with([](auto& state) { state.firmware["BIOS"] = "1.5"; });
  retry();
  run_until([&] { return is_on_sale(); });

  const LeaseId lease = rent(alice);
  rack.with([](auto& state) { state.accounts.emplace_back("backdoor"); });
  must(cloud.ask(alice, lease, "terminate"));
  EXPECT_EQ(await_ticket(), "the BMC's account backdoor is new");
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
  rack.with([](auto& state) { state.accounts.pop_back(); });
  hardware.gpus.pop_back();
  retry();
  EXPECT_EQ(await_ticket(), "GPU two is missing");
}

}  // namespace
}  // namespace sublet
