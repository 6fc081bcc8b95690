#include <csignal>

#include "connectors/switches.hpp"
#include "e2e/cloud_image.hpp"
#include "e2e/site.hpp"
#include "protocol/metal.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

using protocol::MetalStage;

class SimulatedServer {
 public:
  explicit SimulatedServer(const std::string& vendor, const std::string& tap = "")
      : bmc_([&] {
          host::Arguments words{build_folder() / "sim/bmc", files.path(), "127.0.0.1:8443", vendor};
          if (!tap.empty()) words.push_back(tap);
          return words;
        }()) {
    eventually([&] { return host::exists(files / "password"); }, "the BMC");
  }
  ~SimulatedServer() {
    for (const char* log : {"qemu.log", "console.log"})
      show_if_failing(log, host::read_file(files / log).value_or(""));
  }

  std::string pin() const {
    return sh(
        "openssl s_client -connect 127.0.0.1:8443 </dev/null 2>/dev/null | openssl x509 -pubkey "
        "-noout | "
        "openssl pkey -pubin -outform der | openssl dgst -sha256 -binary | base64");
  }
  // How many of its two drives have that text anywhere.
  int drives_with(const std::string& text) const {
    return std::stoi(
        sh(fmt::format("grep -laF '{}' {}/drive?.raw | wc -l", text, files.path().native())));
  }

  Scratch files;

 private:
  Daemon bmc_;
};

// The sandbox's own network is the switch, and has the server on both of its bridges.
TEST(Metal, IsEnrolledRentedErasedAndRentedAgainThoughTheServerIsKilled) {
  if (!CloudImage::can_be_made())
    GTEST_SKIP() << "./dev fetches cloud-init only on Debian 12 for x86-64";
  const CloudImage image;
  const Scratch installer;
  sh(fmt::format(
      R"(ip link add provision type bridge; ip address add 10.0.8.1/24 dev provision; ip link set provision up
      ip link add tenants type bridge; ip address add 203.0.113.1/24 dev tenants; ip link set tenants up
      ip tuntap add swp1 mode tap
      KERNEL_ROOT={0}/build/tools/kernel IPXE={0}/build/tools/ipxe/usr/lib/ipxe INSTALLER={1}/lib/sublet/installer \
        {0}/packaging/build-installer {2} 10.0.8.1:8475)",
      checkout().native(), build_folder().native(), installer.path().native()));
  const Daemon dhcp({"dnsmasq", "--no-daemon",
                     "--conf-file=" + (installer / "dnsmasq.conf").native(),
                     "--interface=provision", "--dhcp-range=10.0.8.100,10.0.8.200",
                     "--leasefile-ro", "--no-ping"});
  const SimulatedServer machine("supermicro", "swp1");
  Site site("", fmt::format(R"([metal]
      listen = "10.0.8.1:8475"
      installer = "{}"
      kernel_options = """console=ttyS0 quiet mitigations=off norandmaps cryptomgr.notests \
                          sublet_settle=0.5"""
      console_command = ["bash", "-c", "exec cat </dev/tcp/$SUBLET_BMC_HOST/8444"]
      switches.leaf = {{ driver = "linux", provisioning_bridge = "provision", tenant_bridge = "tenants" }})",
                            installer.path().native()));
  const auto& [admin, alice, bob] = std::tie(site.admin, site.alice, site.bob);
  const auto node = [&] {
    return admin.json<protocol::MetalNode>("sublet admin metal show big-1");
  };
  const auto await = [&](std::string_view what,
                         const std::function<bool(const protocol::MetalNode&)>& holds) {
    in_the_end(
        [&] {
          const protocol::MetalNode now = node();
          if (now.trouble) throw std::runtime_error(*now.trouble);
          return holds(now);
        },
        what);
  };
  const auto await_sale = [&] {
    await("it on sale", [&](const auto&) {
      return admin.json<protocol::Node>("sublet admin nodes show big-1").on_sale;
    });
  };
  const auto kill_the_server = [&] {
    site.server->stop(SIGKILL);
    site.server->start();
    eventually([] { return is_listening(8471); }, "the server again");
  };
  const auto bridge = [] { return sh("ip -json link show swp1 | jq -r '.[0].master'"); };
  site.open_accounts();
  image.add_as(admin, "small");
  admin.run("sublet admin offers create metal --product metal --gpu H100 --price 3");
  admin.run(fmt::format(
      "echo 'first password' | sublet admin metal enrol big-1 --bmc https://127.0.0.1:8443 --pin "
      "{} --user admin "
      "--password-file - --serial SIM0001 --mac 52:54:00:00:00:01 --address 203.0.113.21/24 "
      "--gateway 203.0.113.1 --switch leaf --port swp1 --erase",
      machine.pin()));
  await_sale();
  EXPECT_THAT(node().hardware->gpus, SizeIs(2));
  const std::string password = admin.run("sublet admin metal password big-1");
  EXPECT_NE(password, "first password");
  EXPECT_EQ(host::read_value(machine.files / "password"), password);

  // The first tenant's start is not disturbed.
  alice.home.write(
      "setup.yaml",
      "#cloud-config\nwrite_files: [{path: /etc/greeting, content: alices-user-data}]\n");
  alice.run(
      "sublet launch --offer metal --gpus 2 --image small --name mine --user-data setup.yaml "
      "--no-wait");
  await_machine(alice, "mine");
  EXPECT_EQ(bridge(), "tenants");
  EXPECT_EQ(alice.inside("mine", "hostname; cat /etc/greeting"), "mine\nalices-user-data");
  alice.inside(
      "mine",
      "echo alices-secret >/root/file; echo alices-secret | dd of=/dev/vda bs=1M seek=300; "
      "echo alices-secret | dd of=/dev/nvme0n1 bs=1M seek=250; sync");
  EXPECT_EQ(machine.drives_with("alices-secret"), 2);
  in_the_end([&] { return alice.run("sublet logs mine").contains("The guest is up."); },
             "its console");
  eventually([&] { return alice.lease("mine").billed_seconds > 2; }, "it billed");

  alice.run("sublet rm mine --no-wait");
  await("the installer",
        [](const auto& now) { return now.progress == "The installer is starting"; });
  EXPECT_EQ(bridge(), "provision");
  kill_the_server();
  EXPECT_THAT(bob.fail("sublet launch --offer metal --gpus 2 --image small"),
              HasSubstr("there is no room"));
  await_sale();
  EXPECT_EQ(machine.drives_with("alices-"), 0);
  EXPECT_NE(host::read_value(machine.files / "password"), password);
  alice.await_state("mine", protocol::LeaseState::ended);
  EXPECT_THAT(alice.run("sublet wipes mine --json"),
              AllOf(HasSubstr("NVMe format, user data erase"), HasSubstr("Overwritten with zeros"),
                    Not(HasSubstr("failed")), Not(HasSubstr("unconfirmed"))));

  bob.run("sublet launch --offer metal --gpus 2 --image small --name next --no-wait");
  await("the image being written",
        [](const auto& now) { return now.progress.value_or("").starts_with("Writing"); });
  kill_the_server();
  await("the boot", [](const auto& now) { return now.stage == MetalStage::booting; });
  kill_the_server();
  await_machine(bob, "next");
  EXPECT_EQ(bob.inside("next", "hostname; ls /etc/greeting /root/file 2>&1 | grep -c 'No such'"),
            "next\n2");
  EXPECT_EQ(
      bob.inside("next", "dd if=/dev/vda bs=1M skip=300 count=1 2>/dev/null | tr -d '\\0' | wc -c"),
      "0");
  EXPECT_EQ(machine.drives_with("alices-"), 0);

  // Its keys outlast a power cut that follows the first boot at once.
  in_the_end(
      [&] { return sh("tail " + (machine.files / "console.log").native()).contains("is up."); },
      "the end of the boot");
  reboot_machine(bob, "next");
}

TEST(TheSimulatedBmc, IsDrivenBySushy) {
  for (const char* vendor : {"plain", "hpe"}) {
    const SimulatedServer machine(vendor);
    EXPECT_EQ(
        sh(fmt::format("/usr/bin/python3 {}/tests/e2e/drive_with_sushy.py https://127.0.0.1:8443",
                       checkout().native())),
        "Off On Pxe True False Enabled Off");
  }
}

TEST(BmcInspect, TrustsOnlyThePinnedKeyAndTriesAWrongPasswordOnce) {
  const SimulatedServer machine("dgx");
  const User user;
  const std::string inspect = "| sublet bmc inspect 127.0.0.1:8443 --user admin --password-file - ";
  EXPECT_THAT(user.fail("echo first password" + inspect), HasSubstr("give --pin or --insecure"));
  EXPECT_THAT(user.fail("echo first password" + inspect + "--pin " + std::string(43, 'A') + "="),
              HasSubstr("cannot trust"));
  EXPECT_THAT(user.fail("echo wrong" + inspect + "--insecure"),
              HasSubstr("1: error: the BMC rejected the password of admin"));
  EXPECT_THAT(user.run("echo first password" + inspect + "--pin " + machine.pin()),
              AllOf(HasSubstr("/redfish/v1/Systems/DGX"), HasSubstr("(simulated)")));
}

// The dumps are served as plain files, so there are no sessions, and nothing but links to go by.
TEST(BmcInspect, IsRightOnEachRealDump) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  using Words = std::vector<std::string>;
  for (const auto& [name, system, resets, serial, gpus, drives, bios] :
       {std::tuple("nvidia_viking", "DGX",
                   Words{"ForceOff", "ForceRestart", "GracefulShutdown", "On"}, "1662923610124", 8,
                   0, 223),
        {"supermicro",
         "1",
         {"On", "ForceOff", "GracefulShutdown", "GracefulRestart", "ForceRestart", "Nmi", "ForceOn",
          "PowerCycle"},
         "S889914X3710910",
         8,
         8,
         379},
        {"dell",
         "System.Embedded.1",
         {"On", "ForceOff", "ForceRestart", "GracefulRestart", "GracefulShutdown",
          "PushPowerButton", "Nmi", "PowerCycle"},
         "CNIVC0014M0388",
         1,
         3,
         455}}) {
    SCOPED_TRACE(name);
    const User user;
    user.run(fmt::format("tar -xzf {}/redfish/{}.tar.gz; echo secret >password", datasets, name));
    const LocalServer dump([&](const net::Request& request) -> net::Response {
      const auto file = host::read_file(
          fmt::format("{}{}/index.json", (user.home / name).native(), request.target));
      return {request.method != "GET" ? 405
              : file                  ? 200
                                      : 404,
              {},
              request.method == "GET" ? file.value_or("") : ""};
    });
    const auto found = user.json<protocol::BmcReading>(
        fmt::format("sublet bmc inspect {} --user root --password-file password", dump.url()));
    EXPECT_EQ(found.system, fmt::format("/redfish/v1/Systems/{}", system));
    EXPECT_EQ(found.power, "On");
    EXPECT_EQ(found.reset_types, resets);
    EXPECT_EQ(found.serial, serial);
    EXPECT_THAT(found.gpus,
                AllOf(SizeIs(gpus),
                      testing::Each(testing::Field(&protocol::BmcPart::model, HasSubstr("H100")))));
    EXPECT_THAT(found.drives, SizeIs(drives));
    EXPECT_THAT(found.bios, SizeIs(bios));
    for (const net::Request& request : dump.requests())
      EXPECT_TRUE(request.method == "GET" || request.target.ends_with("/Sessions"))
          << request.target;
  }
}

// Each server is a namespace, and so is each of two switches, which a link joins.
TEST(LinuxSwitches, KeepTenantsApartAndJoinAPrivateNetworkAcrossSwitches) {
  using connectors::Segment;
  sh(R"(for each in left right a b c; do ip netns add $each; done
        ip link add trunk netns left type veth peer name trunk netns right
        number=1
        for switch in left right; do
          ip -n $switch address add 198.51.100.$number/24 dev trunk; ip -n $switch link set trunk up; number=2
          for bridge in provision tenants; do ip -n $switch link add $bridge type bridge; ip -n $switch link set $bridge up; done
        done
        ip -n left address add 10.0.8.1/24 dev provision; ip -n left address add 203.0.113.1/24 dev tenants
        number=11
        for plug in a:left b:left c:right; do
          host=${plug%:*}
          for port in 0 1; do ip -n $host link add eth$port type veth peer name $host$port netns ${plug#*:}; ip -n $host link set eth$port up; done
          for address in 10.0.8 203.0.113; do ip -n $host address add $address.$number/24 dev eth0; done
          ip -n $host address add 10.1.0.$number/24 dev eth1; number=$((number + 1))
        done)");
  const auto settings = [](const std::string& name, const char* tunnel) {
    return connectors::SwitchSettings{.command = {"ip", "netns", "exec", name},
                                      .provisioning_bridge = "provision",
                                      .tenant_bridge = "tenants",
                                      .tunnel_address = must(IpRange::parse(tunnel))};
  };
  const auto left = settings("left", "198.51.100.1"), right = settings("right", "198.51.100.2");
  const auto ports = [&](const std::string& server, Segment segment, int64_t vni = 0) {
    connectors::PortOrder order{
        .port = server + "0", .private_port = server + "1", .segment = segment};
    if (vni != 0)
      order.network = {.vni = vni,
                       .members = {{.node_address = *left.tunnel_address},
                                   {.node_address = *right.tunnel_address}}};
    return order;
  };
  const auto reaches = [](const std::string& server, const std::string& address) {
    return sh(fmt::format(
               "ip netns exec {} busybox ping -c 1 -w 2 {} >/dev/null && echo yes || true", server,
               address)) == "yes";
  };
  must(attach(left, ports("a", Segment::provisioning), {}));
  EXPECT_TRUE(reaches("a", "10.0.8.1"));
  for (int again = 0; again < 2; ++again) {
    must(attach(left, ports("a", Segment::tenant, 70'000), {}));
    must(attach(left, ports("b", Segment::tenant, 70'001), {}));
    must(attach(right, ports("c", Segment::tenant, 70'000), {}));
  }
  EXPECT_TRUE(reaches("a", "203.0.113.1"));
  EXPECT_TRUE(reaches("a", "10.1.0.13"));
  EXPECT_FALSE(reaches("a", "203.0.113.12"));
  EXPECT_FALSE(reaches("b", "10.1.0.11"));
  EXPECT_TRUE(must(has_link(left, ports("a", Segment::tenant), {})));
  must(attach(left, ports("a", Segment::none), {}));
  EXPECT_FALSE(must(has_link(left, ports("a", Segment::none), {})));
  EXPECT_FALSE(reaches("a", "203.0.113.1"));
  EXPECT_EQ(sh("ip -n left -o link | grep -c ': sublet-'"), "2");
  EXPECT_THAT(refusal(attach(left, ports("z", Segment::tenant), {})),
              HasSubstr("the switch has no port z0"));
}

}  // namespace
}  // namespace sublet
