#include "agent/doctor.hpp"

#include "agent/networks/host_network.hpp"
#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

// Everything that is not in order, with its remedy, after one change to a healthy host.
std::string complaints(const std::function<void(Symptoms&)>& change) {
  Symptoms host{.gpus = Survey{.driver_version = "550.54", .cards = {{.persistent = true}}},
                .has_uvm = true,
                .podman = Version{4, 9},
                .kernel = {6, 8},
                .has_loop_devices = true,
                .forwards = true,
                .uplink = "eth0",
                .has_resolver = true};
  change(host);
  std::string all;
  for (const Finding& finding : diagnose(host)) {
    if (finding.verdict == Verdict::ok) continue;
    all += fmt::format("{} {}: {} {}", name_of(finding.verdict), finding.check, finding.found,
                       finding.remedy.value());
  }
  return all;
}

auto says(const std::string& what, const std::string& remedy) {
  return AllOf(testing::StartsWith(what), HasSubstr(remedy));
}

// Its one card was passed through to a VM, so it has no NVLinks and no fabric to wait for.
TEST(Doctor, HasNoComplaintOfARecordedH100) {
  const auto real =
      must(host::read_json<Survey>(checkout() / "tests/agent/recorded/h100-580-survey.json"));
  EXPECT_EQ(complaints([&](Symptoms& host) { host.gpus = real; }), "");
}

TEST(Doctor, SaysWherePathsShareALink) {
  const auto with = [](std::vector<std::string> storage, PathSettings management) {
    return complaints([&](Symptoms& s) {
      s.paths = {
          .gpu = {{"ib0"}}, .tenant = {{"eth0"}}, .storage = {storage}, .management = management};
      s.wires = {{"ib0", {"ib0"}},
                 {"eth0", {"eth0"}},
                 {"eth1", {"eth1"}},
                 {"eno1", {"eno1"}},
                 {"eth0.30", {"eth0"}}};
    });
  };
  EXPECT_EQ(with({"eth1"}, {{"eno1"}}), "");
  EXPECT_THAT(with({"eth0.30"}, {{"eno1"}}),
              says("warning paths: eth0 carries tenant and storage", "[paths]"));
  EXPECT_THAT(with({"eth9"}, {{"eno1"}}),
              says("failure paths", "eth9, which the node does not have"));
  EXPECT_THAT(with({"eth1"}, {{"eth0"}}), says("failure paths", "paths.management.ranges"));
}

TEST(Doctor, FindsEachFaultAndGivesItsRemedy) {
  EXPECT_EQ(complaints([](Symptoms&) {}), "");
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus = internal("no library"); }),
              says("failure driver", "ubuntu-drivers"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus = internal("version mismatch"); }),
              says("failure driver", "Reboot"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus->driver_version = "470.1"; }),
              says("failure driver", "510"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.has_uvm = false; }),
              says("failure nvidia-uvm", "nvidia-modprobe"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus->cards[0].persistent = false; }),
              says("warning persistence", "-pm 1"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus->cards[0].mig = true; }), IsEmpty());
  EXPECT_THAT(complaints([](Symptoms& s) { s.podman.reset(); }),
              says("failure Podman", "apt install podman"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.podman = Version{3, 0}; }),
              says("failure Podman", "3.4 or later"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.missing_packages = {"rsync", "nftables"}; }),
              says("failure", "apt install rsync nftables"));
  EXPECT_THAT(complaints([](Symptoms& s) { s.forwards = false; }),
              says("failure forwarding", "ip_forward=1"));
}

TEST(Doctor, AcceptsUbuntu2204WithAWordOnLargeImages) {
  EXPECT_THAT(complaints([](Symptoms& s) {
                s.podman = Version{3, 4};
                s.kernel = {5, 15};
              }),
              AllOf(says("warning large images", "24.04"), Not(HasSubstr("failure"))));
}

TEST(Doctor, WantsFabricManagerOnlyOnNvswitchBoards) {
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus->cards[0].fabric_ready = false; }),
              says("failure Fabric", "version 550.54"));
  // Before Hopper the driver does not report the fabric, and only the process can be looked for.
  EXPECT_THAT(complaints([](Symptoms& s) { s.gpus->cards[0].on_nvswitch = true; }),
              says("failure Fabric", "systemctl enable"));
  EXPECT_EQ(
      complaints([](Symptoms& s) { s.gpus->cards[0].on_nvswitch = s.fabric_manager_runs = true; }),
      "");
}

TEST(Doctor, KnowsWhoseFirewallDropsForwardedPackets) {
  const auto with = [](const std::string& table, const std::string& rule) {
    return complaints([&](Symptoms& s) {
      s.firewall.nftables = fmt::format(
          "table {} {{\n\tchain FORWARD {{\n\t\ttype filter hook forward priority filter; policy "
          "drop;\n\t\t{}\n\t}}\n}}\n",
          table, rule);
    });
  };
  EXPECT_THAT(with("ip filter", "jump ufw-before-forward"),
              says("failure firewall: ufw", "ufw route allow"));
  EXPECT_THAT(with("inet firewalld", ""), says("failure firewall: firewalld", "firewall-cmd"));
  EXPECT_THAT(with("inet mine", ""), says("failure firewall: the table inet mine", "iifname"));
  EXPECT_EQ(with("ip6 filter", ""), "");
  EXPECT_THAT(complaints([](Symptoms& s) {
                s.firewall.legacy_iptables = "-P FORWARD DROP\n-N DOCKER-USER\n";
              }),
              says("failure firewall: Docker", "-I DOCKER-USER"));
}

TEST(Resolvers, BehindSystemdResolvedAreTheOnesThatItUses) {
  const Scratch root;
  root.write("etc/resolv.conf", "# stub\nnameserver 127.0.0.53\noptions edns0\n");
  EXPECT_THAT(resolvers_for_pods({}, root.path()), IsEmpty());
  root.write("run/systemd/resolve/resolv.conf",
             "nameserver fe80::1%2\nnameserver 2001:db8::1\nnameserver 192.0.2.53\n");
  EXPECT_THAT(resolvers_for_pods({}, root.path()), ElementsAre(must(IpRange::parse("192.0.2.53"))));
}

}  // namespace
}  // namespace sublet::agent
