// Selling a whole server: its lease, its bill, and what its tenant may ask of it.
#include "base/text.hpp"
#include "machines/metal_nodes.hpp"

namespace sublet {
namespace {

using protocol::MetalStage;

// This covers the tests in metal_checks_test.cpp and metal_faults_test.cpp too.
ON_BOTH_DATABASES(MetalNodes);

TEST_P(MetalNodes, AreSoldWholeBilledFromHandOverAndSoldAgainOnlyOnceClean) {
  put_on_sale();
  EXPECT_FALSE(rack.on);
  EXPECT_THAT(refusal(cloud.place(bob)), HasSubstr("no node has these GPUs"));
  EXPECT_THAT(refusal(cloud.place(bob, {.offer = "metal",
                                        .gpus = Eighths::gpus(1),
                                        .image = "base",
                                        .ssh_public_key = kPublicKey})),
              HasSubstr("a server is sold whole; ask for 2"));
  ssh_answers = false;
  const LeaseId lease = order(alice);
  run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::provisioning);
  EXPECT_THAT(seed, HasSubstr("AAAAC3NzaC1lZDI1NTE5"));
  EXPECT_EQ(at_the_door(job_path).status, 404);
  ssh_answers = true;
  run_for(1min);
  EXPECT_EQ(cloud.lease(lease).ssh->command,
            fmt::format("ssh -p 22 -o HostKeyAlias={} ubuntu@203.0.113.21", lease));
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 50);
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "stop")), HasSubstr("billed until you terminate it"));
  EXPECT_THAT(must(alice.fetch("GET", "/v1/leases")), Not(HasSubstr("127.0.0.1")));

  const std::string password = rack.state().password;
  rack.with([](auto& state) { state.bios["Sriov"] = "false"; });
  installer_runs = false;
  was_dirty = true;
  must(cloud.ask(alice, lease, "terminate"));
  run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::releasing);
  EXPECT_FALSE(is_on_sale());
  installer_runs = true;
  run_until([&] { return is_on_sale(); });
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 50);
  EXPECT_EQ(receipt().result, WipeResult::erased);
  EXPECT_THAT(receipt().erasures, SizeIs(4));
  EXPECT_EQ(rack.state().bios.at("Sriov"), "true");
  EXPECT_NE(rack.state().password, password);
  EXPECT_EQ(segment(), "none");
  rent(bob);
}

TEST_P(MetalNodes, AreBilledOnlyWhileOnHealthyAndReachable) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  const auto billed_in_a_minute = [&] {
    run_for(10s);
    const int64_t before = cloud.lease(lease).billed_seconds;
    run_for(1min);
    return cloud.lease(lease).billed_seconds - before;
  };
  // A tenant's firewall, or a BMC that forgets its login or stumbles once, changes nothing.
  ssh_answers = false;
  rack.with([](auto& state) { state.tokens.clear(); });
  EXPECT_EQ(billed_in_a_minute(), 60);
  files.write("link", "down");
  EXPECT_EQ(billed_in_a_minute(), 0);
  EXPECT_EQ(cloud.lease(lease).failure->code, "server_unreachable");
  ssh_answers = true;
  rack.on = false;
  EXPECT_EQ(billed_in_a_minute(), 60);
  for (const char* part : {"GPU_1", "SIMDRIVE1", "system"}) {
    rack.with([&](auto& state) { state.health = {{part, "Critical"}}; });
    EXPECT_EQ(billed_in_a_minute(), 0) << part;
    EXPECT_THAT(await_ticket(), HasSubstr("in a critical state"));
    rack.with([](auto& state) { state.health.clear(); });
    EXPECT_EQ(billed_in_a_minute(), 60) << part;
  }
  EXPECT_TRUE(is_on_sale());
}

TEST_P(MetalNodes, ArePowerCycledAndReinstalledForTheirTenant) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  const size_t before = rack.boots.size();
  ask(lease, "reboot");
  run_for(20s);
  EXPECT_EQ(rack.boots.size(), before + 1);
  must(alice.fetch("POST", fmt::format("/v1/leases/{}/reinstall", lease),
                   R"({"user_data": "second try"})"));
  expects_reinstall = true;
  tick();
  EXPECT_EQ(cloud.lease(lease).failure->detail, "it is being reinstalled at your request");
  run_until([&] { return cloud.state(lease) == LeaseState::active; });
  EXPECT_THAT(seed, HasSubstr("second try"));
  EXPECT_EQ(rack.boots.size(), before + 3);
  EXPECT_EQ(
      alice.raw("GET", fmt::format("/v1/leases/{}/terminal", lease), "", {{"upgrade", "websocket"}})
          .status,
      409);
}

TEST_P(MetalNodes, AreRefusedToWhoeverKeepsOrderingAndNeverPays) {
  put_on_sale();
  for (int count = 0; count < 10; ++count) {
    const LeaseId lease = order(alice);
    tick();
    must(cloud.ask(alice, lease, "terminate"));
    run_until([&] { return cloud.lease(lease).ended_at && is_on_sale(); });
  }
  EXPECT_THAT([&] { order(alice); },
              testing::ThrowsMessage<std::exception>(HasSubstr("10 of your VMs and servers")));
  rent(bob);
}

TEST_P(MetalNodes, StoppedForCreditAreKeptFromOthersAndThenErased) {
  cloud.policy.metal.keep_stopped = 5min;
  put_on_sale();
  const LeaseId lease = rent(alice);
  const auto run_out = [&] {
    cloud.add_credit(alice, "-1000");
    run_until([&] { return cloud.lease(lease).gpus.empty(); });
  };
  EXPECT_EQ(alice.get<protocol::Balance>("/v1/balance").data_kept_for, 5min);
  run_out();
  EXPECT_FALSE(rack.on);
  EXPECT_THAT(refusal(cloud.place(bob, {.offer = "metal",
                                        .gpus = Eighths::gpus(2),
                                        .image = "base",
                                        .ssh_public_key = kPublicKey})),
              HasSubstr("insufficient_capacity"));
  cloud.add_credit(alice, "1000");
  const size_t boots = rack.boots.size();
  must(cloud.ask(alice, lease, "start"));
  run_until([&] { return cloud.state(lease) == LeaseState::active; });
  EXPECT_EQ(rack.boots.size(), boots + 1);
  run_out();
  run_until([&] { return cloud.state(lease) == LeaseState::ended; });
  EXPECT_FALSE(is_dirty);
}

TEST_P(MetalNodes, AreSoldAsMetalThisMonthAndAsPodsTheNext) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  const auto use = [&](const std::string& body) {
    return cloud.admin.fetch("PUT", "/operator/v1/metal/big-1/use", body);
  };
  EXPECT_THAT(refusal(use(R"({"use": "host", "image": "base"})")), HasSubstr("node_in_use"));
  must(cloud.ask(alice, lease, "terminate"));
  run_until([&] { return cloud.state(lease) == LeaseState::ended; });
  must(use(R"({"use": "host", "image": "base"})"));
  run_until([&] { return node().stage == MetalStage::hosting; });
  EXPECT_EQ(segment(), "host");
  EXPECT_FALSE(is_on_sale());

  FakeNode& agent = cloud.join(
      "big-1", std::string(text::words(std::string_view(seed).substr(seed.find("--join "))).at(1)));
  EXPECT_EQ(agent.id, id);
  run_for(30s);
  const LeaseId pod = cloud.launch(bob);
  EXPECT_THAT(refusal(use(R"({"use": "metal"})")), HasSubstr("node_in_use"));
  must(cloud.ask(bob, pod, "terminate"));
  run_for(10s);
  was_dirty = true;
  must(use(R"({"use": "metal"})"));
  EXPECT_THAT(refusal(agent.link("GET", "/agent/v1/desired", "")), HasSubstr("unknown_node"));
  agent.powered = false;
  run_until([&] { return is_on_sale(); });
  rent(alice);
}

}  // namespace
}  // namespace sublet
