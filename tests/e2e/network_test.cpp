// Real packets. Everything beyond the node is a stand-in, in a namespace that the test makes.
#include <list>

#include "e2e/registry.hpp"
#include "e2e/site.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseState;

constexpr const char* kNode = "198.51.100.1";
constexpr const char* kInternet = "203.0.113.80";
constexpr const char* kDeniedPublic = "203.0.113.81";
constexpr const char* kResolver = "10.9.0.53";
constexpr const char* kAllowedPrivate = "10.9.1.5";
constexpr const char* kLinkLocal = "169.254.77.77";

class Network : public testing::Test {
 public:
  void SetUp() override {
    sh(fmt::format(
        R"(ip netns add world; ip link add uplink mtu 1400 type veth peer name node mtu 1400 netns world
        ip address add {}/24 dev uplink; ip address add 10.9.1.1/32 dev uplink; ip link set uplink up
        ip route add default via 198.51.100.2
        ip -n world address add 198.51.100.2/24 dev node; ip -n world link set node up; ip -n world link set lo up
        for address in {} {} {} {} {} 192.168.7.7 172.20.0.7 100.100.0.7; do ip -n world address add $address/32 dev lo; done
        nft add table inet operators_own)",
        kNode, kInternet, kDeniedPublic, kResolver, kAllowedPrivate, kLinkLocal));
    pages.write("index.html", "reached\n");
    pages.write("cgi-bin/whoami", "#!/bin/sh\nprintf '\\r\\n%s' \"$REMOTE_ADDR\"\n");
    sh(fmt::format("chmod +x {}/cgi-bin/whoami", pages.path().native()));
    for (const std::string command :
         {"ip netns exec world busybox httpd -f -p 0.0.0.0:80 -h ", "busybox httpd -f -p 80 -h "}) {
      stand_ins.emplace_back(
          host::Arguments{"sh", "-c", "exec " + command + pages.path().native()});
    }
    stand_ins.emplace_back(host::Arguments{"ip", "netns", "exec", "world", "dnsmasq", "--no-daemon",
                                           "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
                                           "--local=/test/",
                                           fmt::format("--host-record=models.test,{}", kInternet)});
    site.emplace(fmt::format("network = {{ dns = ['{}'], allow = ['10.9.1.0/24'], deny = ['{}'] }}",
                             kResolver, kDeniedPublic),
                 fmt::format("nodes.gpu-1 = {{ ssh_address = '{}', ports = '2200-2299' }}", kNode));
    site->open();
    image = registry.push("web", {R"(CMD ["httpd", "-f", "-p", "8000", "-h", "/www"])"},
                          "mkdir www; echo reached > www/index.html");
    pod = site->alice.launch("--name pod -p 8000 --image " + image);
  }

  bool pod_reaches(const std::string& place) const {
    return site->alice.inside(
               "pod", fmt::format("timeout 5 wget -qO- http://{}/ 2>/dev/null || true", place)) ==
           "reached";
  }
  static bool world_reaches(const std::string& place) {
    return sh(fmt::format("ip netns exec world curl -s -m 2 {} || true", place)) == "reached";
  }

  Scratch pages;
  Registry registry{5000, false};
  std::list<Daemon> stand_ins;
  std::optional<Site> site;
  std::string image;
  Lease pod;
};

TEST_F(Network, APodReachesTheInternetByNameThroughNat) {
  EXPECT_TRUE(pod_reaches("models.test"));
  EXPECT_EQ(site->alice.inside("pod", "wget -qO- http://models.test/cgi-bin/whoami"), kNode);
  EXPECT_EQ(site->alice.inside("pod", "cat /sys/class/net/eth0/mtu"), "1400");
  EXPECT_TRUE(pod_reaches(kAllowedPrivate));
}

TEST_F(Network, APodReachesNeitherTheNodeNorPrivateRanges) {
  for (const std::string place : {kLinkLocal, kDeniedPublic, kResolver, "192.168.7.7", "172.20.0.7",
                                  "100.100.0.7", kNode, "10.9.1.1", "169.254.1.1"}) {
    EXPECT_EQ(sh("curl -s -m 20 " + place), "reached") << "the node itself should reach " << place;
    EXPECT_FALSE(pod_reaches(place)) << place;
  }
  EXPECT_EQ(site->alice.inside("pod",
                               "ip -6 -o address show dev eth0; ip address add 10.1.1.1/32 dev "
                               "eth0 2>/dev/null || echo refused"),
            "refused");
}

TEST_F(Network, MailPortsAreClosedUntilTheOperatorOpensThem) {
  std::vector<std::string> places;
  for (const int port : {25, 465, 587}) {
    places.push_back(fmt::format("{}:{}", kInternet, port));
    stand_ins.emplace_back(host::Arguments{"ip", "netns", "exec", "world", "busybox", "httpd", "-f",
                                           "-p", places.back(), "-h", pages.path()});
    eventually([&] { return world_reaches(places.back()); }, "the stand-in");
    EXPECT_FALSE(pod_reaches(places.back()));
  }
  site->admin.run("sublet admin orgs set alice --may-send-mail true");
  for (const std::string& place : places) eventually([&] { return pod_reaches(place); }, place);
  site->admin.run("sublet admin orgs set alice --may-send-mail false");
  eventually([&] { return !pod_reaches(places[0]); }, "the port closed again");
}

TEST_F(Network, APodReachesItsOwnOrganisationsPodsAndNoOthers) {
  const Lease own = site->alice.launch("--image " + image),
              other = site->bob.launch("--name other -p 8000 --image " + image);
  eventually([&] { return pod_reaches(own.private_ip->text() + ":8000"); },
             "a pod of the same organisation");
  eventually(
      [&] { return site->bob.attempt("sublet ssh other wget -qO- 127.0.0.1:8000").status == 0; },
      "the other pod serve");
  EXPECT_FALSE(pod_reaches(other.private_ip->text() + ":8000"));
  EXPECT_EQ(site->alice.inside(
                "pod", fmt::format("ping -c1 -W1 {} >/dev/null || echo no", *other.private_ip)),
            "no");

  // Given an address that is not its own, a pod is heard by nobody.
  const std::string in_pod =
      fmt::format("nsenter -n -t $(cat /run/sublet[0-9a-z]*/pods/{}/pid) ", pod.id);
  sh(in_pod + fmt::format("ip address add {}/32 dev eth0", *other.private_ip));
  sh("ip netns exec world nft 'table ip seen { chain in { type filter hook input priority 0; icmp "
     "type echo-request counter; }; }'");
  for (const IpRange& source : {*other.private_ip, *pod.private_ip})
    sh(in_pod + fmt::format("busybox ping -c1 -W1 -I {} {} || true", source, kInternet));
  EXPECT_THAT(sh("ip netns exec world nft list table ip seen"), HasSubstr("packets 1 "));
}

TEST_F(Network, OnlyPublishedPortsAreOpenAndOnlyWhileTheLeaseLasts) {
  const std::string published = fmt::format("{}:{}", pod.ports.at(0).host, pod.ports[0].host_port);
  eventually([&] { return world_reaches(published); }, "the published port");
  site->alice.run(fmt::format("ip netns exec world ssh {} pod true", site->alice.ssh_options(pod)));
  sh(fmt::format("ip -n world route add {} via {}", *pod.private_ip, kNode));
  EXPECT_FALSE(world_reaches(pod.private_ip->text() + ":8000"));
  site->alice.run("sublet rm pod");
  EXPECT_THAT(sh("nft list ruleset; conntrack -L 2>&1"),
              Not(HasSubstr(pod.private_ip->text() + " ")));
  EXPECT_FALSE(world_reaches(published));
  EXPECT_THAT(sh("nft list tables"), HasSubstr("operators_own"));
}

TEST_F(Network, TheRulesComeBackAfterAFlush) {
  sh("nft flush ruleset");
  eventually([&] { return sh("nft list ruleset").contains("chain through_node"); },
             "the table restored");
  EXPECT_TRUE(pod_reaches(kInternet));
  EXPECT_FALSE(pod_reaches(kNode));
}

TEST_F(Network, L1ANodeWhoseUplinkIsDownIsOffSaleAndNotCharged) {
  sh("ip -n world link set node down");
  site->alice.await_state("pod", LeaseState::impaired);
  const int64_t billed = site->alice.lease("pod").billed_seconds;
  const Time down_at = SystemClock().now();
  EXPECT_THAT(site->node().off_sale_reasons, ElementsAre(HasSubstr("the link uplink is down")));
  eventually([&] { return site->node().last_seen_at > down_at + 3s; },
             "three more seconds of reports");
  EXPECT_EQ(site->alice.lease("pod").billed_seconds, billed);

  const Time up_at = SystemClock().now();
  sh("ip -n world link set node up");
  eventually([&] { return site->alice.lease("pod").billed_seconds > billed; }, "the meter go on");
  const Lease lease = site->alice.lease("pod");
  EXPECT_EQ(lease.state, LeaseState::active);
  EXPECT_LE(1s * (lease.billed_seconds - billed), SystemClock().now() - up_at);
}

TEST_F(Network, L1AFirewallThatArrivesLaterCountsAsANetworkThatIsDown) {
  sh("iptables -P FORWARD DROP");
  EXPECT_FALSE(pod_reaches(kInternet));
  site->alice.await_state("pod", LeaseState::impaired);
  EXPECT_THAT(site->node().off_sale_reasons,
              ElementsAre(HasSubstr("iptables drops forwarded packets")));
  sh("iptables -I FORWARD -i sublet+ -j ACCEPT; iptables -I FORWARD -o sublet+ -j ACCEPT");
  site->alice.await_state("pod", LeaseState::active);
  EXPECT_TRUE(pod_reaches(kInternet));
  EXPECT_FALSE(pod_reaches(kLinkLocal));
}

}  // namespace
}  // namespace sublet
