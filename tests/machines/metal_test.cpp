// The real foreman, BMC client and boot listener on a clock that the test moves. The test plays the
// installer, and a script is the switch.
#include "api/boot_door.hpp"
#include "base/text.hpp"
#include "control/metal/enrolment.hpp"
#include "control/metal/foreman.hpp"
#include "machines/rack.hpp"
#include "protocol/repairs.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;
using protocol::MetalStage;
using protocol::WipeResult;

class MetalNodes : public OnBothDatabases {
 public:
  void SetUp() override {
    cloud.policy.fleet.sell_simulated = true;
    cloud.policy.metal = {.listen = Endpoint{"10.0.8.1", 8475},
                          .bmc_timeout = 2s,
                          .boot_timeout = 2min,
                          .console_command = {}};
    cloud.policy.metal.switches["leaf"] = {
        connectors::SwitchDriver::program,
        {"sh", "-ec",
         R"(cd "$0"; [ ! -e dead ]; if [ "$1" = link ]; then cat link; else cat >port; fi)",
         files.path()}};
    files.write("link", "up");
    must(cloud.admin.fetch(
        "POST", "/operator/v1/offers",
        R"({"id": "metal", "product": "metal", "gpu_model": "H100", "price_per_gpu_hour": "3.60"})"));
    const ImageId image = add_ready_image(cloud.admin, "base");
    const host::Path folder = cloud.images() / image.text();
    must(host::make_folder(folder));
    must(host::write_file(folder / "map.json", json::print(protocol::ImageMap{kMiB})));
  }
  void TearDown() override { cloud.check_promises(); }

  Result<protocol::MetalNode> enrol(const std::string& name = "big-1",
                                    const std::string& serial = "SIM0001",
                                    const std::string& password = "first password") {
    auto node = cloud.admin.send<protocol::MetalNode>(
        "POST", "/operator/v1/metal",
        protocol::MetalEnrolment{name,
                                 {.bmc = rack.server.url(),
                                  .bmc_user = "admin",
                                  .serial = serial,
                                  .mac = "52:54:00:00:00:01",
                                  .address = "203.0.113.21/24",
                                  .gateway = must(IpRange::parse("203.0.113.1")),
                                  .switch_ = "leaf",
                                  .port = "swp1"},
                                 password,
                                 true});
    if (node) id = node->id;
    return node;
  }
  void put_on_sale() {
    must(enrol());
    run_until([&] { return is_on_sale(); });
  }
  LeaseId order(const Party& tenant) {
    return must(cloud.place(tenant, {.offer = "metal",
                                     .gpus = Eighths::gpus(2),
                                     .image = "base",
                                     .ssh_public_key = kPublicKey}))
        .id;
  }
  LeaseId rent(const Party& tenant) {
    const LeaseId lease = order(tenant);
    run_until([&] { return cloud.state(lease) == LeaseState::active; });
    return lease;
  }

  net::Response at_the_door(const std::string& target, const std::string& body = "") {
    return api::BootDoor(cloud.service())
        .handle({.method = body.empty() ? "GET" : "POST", .target = target, .body = body});
  }
  void play_installer() {
    if (!rack.has_just_booted.exchange(false)) return;
    const bool is_its_drive = rack.boots.back().target == "Hdd";
    EXPECT_EQ(segment() == "provisioning", !is_its_drive);
    if (is_its_drive || !installer_runs) return;
    const std::string script = at_the_door("/boot.ipxe?mac=52:54:00:00:00:01").body;
    if (!script.contains("/jobs/")) return;
    job_path = script.substr(script.find("/jobs/"), 38);
    const auto job = must(json::parse<protocol::InstallerJob>(at_the_door(job_path).body));
    protocol::InstallerResult result{.hardware = hardware};
    is_dirty = job.kind == protocol::JobKind::install || erased == WipeResult::failed;
    if (job.kind == protocol::JobKind::install) {
      EXPECT_TRUE(!was_dirty || expects_reinstall);
      seed = *crypto::from_base64(job.seed);
      result.failure = install_failure;
    } else {
      for (const protocol::SeenDrive& drive : hardware.drives)
        result.erasures.push_back({"Drive " + drive.serial, "By a test", erased});
      was_dirty = is_dirty;
    }
    at_the_door(job_path + "/result", json::print(result));
  }

  // A crash of the server takes the foreman with it.
  void tick() {
    if (!foreman) {
      works.emplace(
          cloud.database(), cloud.policy, cloud.sealer(),
          control::metal::Probes{[&](const Endpoint&, std::string_view) { return answers(); },
                                 [&](const Endpoint&) { return answers(); }});
      foreman.emplace(*works, id);
    }
    while (foreman->take_a_turn() == control::metal::Foreman::Next::at_once &&
           !cloud.crash.happened) {
    }
    if (std::exchange(cloud.crash.happened, false)) {
      has_crashed = true;
      foreman.reset();
      works.reset();
      cloud.restart_server();
    }
    const CrashPlan plan = std::exchange(cloud.crash, {});
    play_installer();
    cloud.run_for(5s);
    cloud.crash = plan;
  }
  void run_for(Duration span) {
    for (const Time end = cloud.clock.now() + span; cloud.clock.now() < end;) tick();
  }
  void run_until(const std::function<bool()>& holds,
                 std::source_location where = std::source_location::current()) {
    for (int ticks = 0; !holds(); tick()) {
      if (++ticks > 200)
        must<void>(internal("it never came to that: {}\n{}", json::print(node().log),
                            must(cloud.admin.fetch("GET", "/operator/v1/repairs"))),
                   where);
    }
  }

  bool answers() { return ssh_answers && rack.on && segment() == "tenant"; }
  std::string segment() const {
    return std::string(name_of(host::read_json<connectors::PortOrder>(files / "port")
                                   .value_or(connectors::PortOrder())
                                   .segment));
  }
  protocol::MetalNode node() {
    return cloud.admin.get<protocol::MetalNode>("/operator/v1/metal/" + id.text());
  }
  bool is_on_sale() {
    return cloud.admin.get<protocol::Node>("/operator/v1/nodes/" + id.text()).on_sale;
  }
  std::string await_ticket() {
    run_until([&] { return node().trouble.has_value(); });
    tick();
    const auto repairs =
        cloud.admin.get<protocol::Page<protocol::Repair>>("/operator/v1/repairs").items;
    EXPECT_THAT(repairs, Contains(testing::Field(&protocol::Repair::state,
                                                 protocol::RepairState::inspection)));
    EXPECT_FALSE(is_on_sale());
    return *node().trouble;
  }
  void retry(const std::string& body = "{}") {
    must(cloud.admin.fetch("POST", fmt::format("/operator/v1/metal/{}/retry", id), body));
  }
  protocol::WipeReceipt receipt() {
    return alice.get<protocol::Page<protocol::WipeReceipt>>("/v1/wipe-receipts").items.at(0);
  }
  void ask(const LeaseId& lease, const std::string& action) {
    must(alice.fetch("POST", fmt::format("/v1/leases/{}/{}", lease, action)));
  }

  Scratch files;
  Rack rack{"dgx"};
  Cloud cloud{GetParam()};
  Party alice = cloud.add_tenant("alice"), bob = cloud.add_tenant("bob");
  NodeId id;
  std::optional<control::metal::Works> works;
  std::optional<control::metal::Foreman> foreman;

  protocol::SeenHardware hardware{
      64, 512 * kGiB, {{"A", "", 1000 * kGiB}, {"B", "", 4000 * kGiB}}, {"one", "two"}};
  WipeResult erased = WipeResult::erased;
  std::optional<std::string> install_failure;
  bool installer_runs = true, ssh_answers = true, expects_reinstall = false;
  bool is_dirty = true, was_dirty = true, has_crashed = false;
  std::string seed, job_path;
};
ON_BOTH_DATABASES(MetalNodes);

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

TEST_P(MetalNodes, AreTakenOffTheProvisioningNetworkWhenAReinstallFails) {
  put_on_sale();
  const LeaseId lease = rent(alice);
  installer_runs = false;
  for (int count = 0; count < 3; ++count) ask(lease, "reinstall");
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "reinstall")), HasSubstr("3 reinstalls"));
  await_ticket();
  EXPECT_EQ(segment(), "none");
}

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
