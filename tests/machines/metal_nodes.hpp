// The real foreman, BMC client and boot listener on a clock that the test moves. The test plays the
// installer, and a script is the switch.
#pragma once

#include "api/boot_door.hpp"
#include "control/metal/foreman.hpp"
#include "machines/rack.hpp"
#include "protocol/repairs.hpp"
#include "support/cloud.hpp"

namespace sublet {

using protocol::LeaseState;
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

}  // namespace sublet
