// Three nodes as network namespaces, two organisations on the same range, and real packets.
#include <csignal>
#include <list>

#include "e2e/demo.hpp"

namespace sublet {
namespace {

using protocol::Lease;

// Management is in ranges that are not private, and is allowed besides, so only the paths close it.
constexpr const char* kPaths = R"(network.allow = ['203.0.113.0/24']
paths.management = { links = ['inband'] }
paths.out_of_band = { ranges = ['203.0.113.128/25'] }
)";

class TenantNetworks : public testing::Test {
 public:
  void SetUp() override {
    for (const User* tenant : {&demo.alice, &demo.bob})
      tenant->run(
          "sublet networks create lan 10.1.0.0/24; sublet groups create team --allow any@team; "
          "sublet groups create open --allow any@0.0.0.0/0");
  }

  // It serves its own name on port 80.
  Lease launch_on(const User& tenant, int node, const std::string& name, const std::string& more) {
    for (int each = 1; each <= 3; ++each)
      demo.admin.run(
          fmt::format("sublet admin nodes {}cordon demo-{}", each == node ? "un" : "", each));
    const Lease lease = tenant.launch(
        fmt::format("--image {} --name {} --network lan {}", demo.file().image, name, more));
    tenant.inside(name, "hostname >/tmp/index.html; httpd -p 80 -h /tmp");
    return pods[name] = lease;
  }
  static std::string fetch(const User& tenant, const std::string& pod, const std::string& place) {
    return tenant.inside(pod,
                         fmt::format("timeout 2 wget -qO- http://{}/ 2>/dev/null || true", place));
  }
  // With all the privileges that a tenant lacks, in the pod's network.
  std::string in_network_of(const std::string& pod, const std::string& script) const {
    return sh(
        fmt::format("nsenter -n -t $(cat /run/sublet[0-9a-z]*/pods/{}/pid) sh -e <<'END'\n{}\nEND",
                    pods.at(pod).id, script));
  }
  // Counts each frame that reaches the pod's eth1, whatever the pod would make of it.
  void watch(const std::string& pod) const {
    in_network_of(pod,
                  "nft 'table netdev seen { chain in { type filter hook ingress device eth1 "
                  "priority 0; meta protocol != arp counter; "
                  "arp saddr ip 10.1.0.3 arp saddr ether != 02:53:0a:01:00:03 counter; }; }'");
  }
  std::string seen_by(const std::string& pod) const {
    return in_network_of(pod, "nft list table netdev seen | grep -o 'packets [0-9]*' | xargs");
  }

  Scratch scratch;
  Demo demo{{"--nodes", "3"}};
  std::map<std::string, Lease> pods;
  std::list<Daemon> stand_ins;
};

TEST_F(TenantNetworks, JoinEachOrganisationsPodsAcrossNodesAndNothingElse) {
  const User &alice = demo.alice, &bob = demo.bob;
  launch_on(alice, 1, "a1", "--group team");
  launch_on(alice, 2, "a2", "--group team");
  launch_on(alice, 3, "a3", "--group team");
  launch_on(bob, 2, "b1", "--group open");
  launch_on(bob, 1, "b2", "--group open");
  launch_on(bob, 3, "b3", "--group open --address 10.1.0.9");
  eventually(
      [&] { return fetch(alice, "a1", "a3") == "a3" && fetch(bob, "b1", "b3.internal") == "b3"; },
      "names across nodes");
  EXPECT_EQ(fetch(alice, "a1", "10.1.0.3") + fetch(alice, "a3", "10.1.0.2"), "a2a1");
  EXPECT_EQ(fetch(bob, "b1", "10.1.0.3") + fetch(bob, "b3", "10.1.0.2"), "b2b1");
  EXPECT_EQ(alice.inside("a1", "cat /sys/class/net/eth1/mtu"), "1450");
  alice.inside("a2", "head -c 3000000 /dev/urandom >/tmp/big; md5sum </tmp/big >/tmp/sum");
  alice.inside("a1", "[ \"$(wget -qO- a2/big | md5sum)\" = \"$(wget -qO- a2/sum)\" ]");

  // Not the other tenant, by any of its names or addresses.
  watch("b3");
  for (const std::string& place : {std::string("10.1.0.9"), std::string("b3"),
                                   pods["b2"].private_ip->text(), pods["b3"].private_ip->text()})
    EXPECT_EQ(fetch(alice, "a1", place), "") << place;
  in_network_of("a1",
                "ip neighbour replace 10.1.0.9 lladdr 02:53:0a:01:00:09 dev eth1; busybox ping -c1 "
                "-W1 10.1.0.9 || true");
  EXPECT_EQ(seen_by("b3"), "packets 0 packets 0");

  // Not the node, nor its management networks, all of which answer the node itself.
  const std::string space = demo.node_network();
  sh(fmt::format(R"(ip netns add world; node() {{ nsenter --net={} "$@"; }}
      for each in inband:1 lan:65 bmc:129; do name=${{each%:*}} first=${{each#*:}}
        node ip link add $name type veth peer name $name netns world
        node ip address add 203.0.113.$first/26 dev $name; node ip link set $name up
        ip -n world address add 203.0.113.$((first + 1))/26 dev $name; ip -n world link set $name up
      done
      node ip address add fd00::1/64 dev inband nodad; ip -n world address add fd00::2/64 dev inband nodad)",
                 space));
  const host::Path settings = demo.data() / "demo-1/agent.toml";
  must(host::write_file(settings, must(host::read_file(settings)) + kPaths));
  demo.kill("agent");
  EXPECT_THAT(demo.admin.run(fmt::format("sublet doctor --config '{}' || true", settings.native())),
              HasSubstr("no two of those"));
  scratch.write("pages/index.html", "reached");
  for (const std::string& place : {space, std::string("/run/netns/world")})
    stand_ins.emplace_back(host::Arguments{"nsenter", "--net=" + place, "busybox", "httpd", "-f",
                                           "-p", "80", "-h", scratch / "pages"});
  eventually([&] { return fetch(alice, "a1", "203.0.113.66") == "reached"; },
             "an allowed host that is not for management");
  for (const char* place : {"203.0.113.2", "203.0.113.130", "203.0.113.1", "198.51.100.1",
                            "192.0.2.1", "169.254.1.1", "[fd00::2]", "[fd00::1]"}) {
    EXPECT_EQ(
        demo.in_node_network(fmt::format(
            "sh -c 'ip link set lo up; curl -gs -m 20 --retry 5 --retry-connrefused {}'", place)),
        "reached")
        << place;
    EXPECT_EQ(fetch(alice, "a1", place), "") << place;
  }
  EXPECT_EQ(fetch(alice, "a1", "10.1.0.1"), "");

  // Not the tunnel's port, on its own node or another.
  for (const char* node : {"demo-1", "demo-3"})
    demo.in_node_network(
        "nft 'table ip seen { chain in { type filter hook input priority 100; udp dport 8473 udp "
        "length 15 counter; }; }'",
        node);
  const auto knocks_at = [&](const char* node) {
    return demo.in_node_network("nft list table ip seen | grep -o 'packets [0-9]*'", node);
  };
  const auto knock = [](const char* address) {
    return fmt::format("bash -c 'echo knocks >/dev/udp/{}/8473'", address);
  };
  for (const char* address : {"198.51.100.1", "198.51.100.3", "169.254.1.1"})
    in_network_of("a1", knock(address));
  EXPECT_EQ(knocks_at("demo-1") + knocks_at("demo-3"), "packets 0packets 0");
  demo.in_node_network(knock("198.51.100.3"));
  eventually([&] { return knocks_at("demo-3") == "packets 1"; }, "a knock from a node");

  // Nor what is sent to that port, by passing for a reply. With any other port, that is what it is.
  for (const auto& [port, seen] : {std::pair{8473, "packets 0"}, {8474, "packets 1"}}) {
    const auto send = [](int from, const char* address, int to) {
      return fmt::format(
          "perl -MIO::Socket::INET -e 'IO::Socket::INET->new(Proto => q(udp), LocalPort => {}, "
          "PeerAddr => q({}:{}))->send(1)'",
          from, address, to);
    };
    in_network_of("a1",
                  "nft 'table ip replies { chain in { type filter hook input priority 0; udp sport "
                  "5000 counter; }; }'; " +
                      send(port, "203.0.113.66", 5000));
    sh(fmt::format("ip netns exec world sh -e <<'END'\n{}\nEND", send(5000, "203.0.113.65", port)));
    EXPECT_EQ(
        in_network_of(
            "a1",
            "nft list table ip replies | grep -o 'packets [0-9]*'; nft delete table ip replies"),
        seen);
  }

  // Nothing with a forged source, and nothing over IPv6, on either link.
  watch("a3");
  sh("ip netns exec world nft 'table inet seen { chain in { type filter hook input priority 0; "
     "icmp type echo-request counter; icmpv6 type echo-request counter; }; }'");
  demo.in_node_network("sh -c 'echo 1 >/proc/sys/net/ipv6/conf/all/forwarding'");
  in_network_of("a1", fmt::format(R"(try() {{ busybox ping -c1 -W1 "$@" >/dev/null 2>&1 || true; }}
      ip address add 10.1.0.3/32 dev eth1; ip address add {0}/32 dev eth0
      ip neighbour replace 10.1.0.4 lladdr 02:53:0a:01:00:04 dev eth1
      try -I 10.1.0.3 10.1.0.4; try -I {0} 203.0.113.66; try 10.1.0.255
      busybox arping -U -c1 -w1 -I eth1 -s 10.1.0.3 10.1.0.3 >/dev/null || true
      ip address add fd01::2/64 dev eth1 nodad; ip neighbour replace fd01::4 lladdr 02:53:0a:01:00:04 dev eth1; try fd01::4; try -I eth1 ff02::1
      ip address add fd02::2/64 dev eth0 nodad; ip neighbour replace fd02::1 lladdr ee:ee:ee:ee:ee:ee dev eth0
      ip route add fd00::/64 via fd02::1; try fd00::2
      ip address delete 10.1.0.3/32 dev eth1; ip address delete {0}/32 dev eth0)",
                                  *pods["b2"].private_ip));
  EXPECT_EQ(seen_by("a3"), "packets 0 packets 0");
  EXPECT_EQ(sh("ip netns exec world nft list table inet seen | grep -o 'packets [0-9]*' | xargs"),
            "packets 0 packets 0");
  in_network_of("a1", "busybox ping -c1 -W20 10.1.0.4");
  EXPECT_EQ(seen_by("a3"), "packets 1 packets 0");
}

TEST_F(TenantNetworks, LetInOnlyWhatTheGroupsSayThroughRestartsAndAReboot) {
  const User& alice = demo.alice;
  launch_on(alice, 1, "web", "");
  launch_on(alice, 1, "near", "--group open");
  launch_on(alice, 2, "far", "--group open");
  eventually([&] { return fetch(alice, "web", "far") == "far"; },
             "a reply to a pod that lets nothing in");
  const auto reaching_web = [&] {
    return fetch(alice, "near", "web") + fetch(alice, "far", "web");
  };
  EXPECT_EQ(reaching_web() + fetch(alice, "near", pods["web"].private_ip->text()), "");
  alice.run(
      "sublet groups create http --allow tcp:80@10.1.0.4; sublet groups apply web --group http");
  eventually([&] { return fetch(alice, "far", "web") == "web"; }, "the rule");
  EXPECT_EQ(reaching_web(), "web");
  EXPECT_EQ(alice.inside("far", "nc -w 2 web 22 </dev/null || true"), "");

  demo.kill("agent");
  demo.kill("server");
  eventually([&] { return alice.attempt("sublet ssh far true").status == 0; }, "the server back");
  EXPECT_EQ(reaching_web(), "web");

  // The demo's end takes every link, mount and rule away, as a reboot does.
  EXPECT_EQ(demo.process.stop(SIGINT), 0);
  EXPECT_EQ(sh("pgrep dnsmasq || true; grep sublet /proc/mounts || true"), "");
  demo.process.start();
  demo.await_ready();
  for (const char* name : {"web", "near", "far"})
    eventually(
        [&] {
          return alice.attempt(fmt::format("sublet ssh {} httpd -p 80 -h /tmp", name)).status == 0;
        },
        name);
  EXPECT_EQ(reaching_web(), "web");

  alice.run("sublet rm web; sublet rm near; sublet rm far; sublet networks rm lan");
  EXPECT_EQ(sh("pgrep dnsmasq || true; grep networks/ /proc/mounts || true"), "");
}

}  // namespace
}  // namespace sublet
