// Between pods and the world: public addresses, bandwidth, egress and the relay. And RDMA's
// devices.
#include <csignal>

#include "e2e/demo.hpp"

namespace sublet {
namespace {

// The world is a namespace on a switch with both nodes' uplinks.
class NorthSouth : public testing::Test {
 public:
  void start(const std::string& settings = "", const std::string& agent_settings = "") {
    demo.emplace(host::Arguments{"--nodes", "2", "--settings",
                                 scratch.write("server.toml", settings), "--agent-settings",
                                 scratch.write("agent.toml", agent_settings)});
    sh("ip netns add world; ip -n world link add switch type bridge; ip -n world address add "
       "192.0.2.254/24 dev switch; ip -n world link set switch up");
    for (const int number : {1, 2})
      demo->in_node_network(fmt::format("sh -ec 'ip link set nowhere netns world name node{0}; ip "
                                        "-n world link set node{0} master switch up; "
                                        "ip address add 192.0.2.1{0}/24 dev uplink'",
                                        number),
                            fmt::format("demo-{}", number));
    scratch.write("pages/cgi-bin/whoami",
                  "#!/bin/sh\ncat >/dev/null\nprintf '\\r\\n%s' \"$REMOTE_ADDR\"\n");
    sh(fmt::format("chmod +x {0}/pages/cgi-bin/whoami; head -c 6M /dev/zero >{0}/pages/big",
                   scratch.path().native()));
    web.emplace(host::Arguments{"ip", "netns", "exec", "world", "busybox", "httpd", "-f", "-p",
                                "0.0.0.0:80", "-h", scratch / "pages"});
    eventually([&] { return demo->admin.run("sublet admin nodes ls | grep -c ' on sale'") == "2"; },
               "both nodes on sale");
  }
  protocol::Lease serve(const std::string& name, const std::string& more) const {
    protocol::Lease lease = demo->launch(name, more);
    demo->alice.inside(name, "hostname >/tmp/index.html; httpd -p 80 -h /tmp");
    return lease;
  }
  static std::string from_world(const std::string& place) {
    return sh(fmt::format("ip netns exec world curl -s -m 2 {} || true", place));
  }
  std::string seen_as(const std::string& pod) const {
    return demo->alice.inside(pod, "wget -qO- 192.0.2.254/cgi-bin/whoami");
  }

  Scratch scratch;
  std::optional<Demo> demo;
  std::optional<Daemon> web;
};

TEST_F(NorthSouth, APublicAddressObeysItsGroupsAndAFloatingOneMovesBetweenNodes) {
  start();
  const User& alice = demo->alice;
  demo->admin.run("sublet admin address-pools add 192.0.2.100");
  const protocol::Lease own = serve("own", "--public-address --gpus 5");
  EXPECT_EQ(own.fittings.public_address->text(), "192.0.2.100");
  EXPECT_EQ(seen_as("own"), "192.0.2.100");
  EXPECT_EQ(from_world("192.0.2.100"), "");
  alice.run(
      "sublet groups create web --allow tcp:80@192.0.2.0/24; sublet groups apply own --group web");
  eventually([&] { return from_world("192.0.2.100") == "own"; }, "the port open");
  EXPECT_EQ(sh("ip netns exec world busybox nc -w 2 192.0.2.100 22 </dev/null || true"), "");
  alice.run("sublet rm own");
  EXPECT_EQ(from_world("192.0.2.100"), "");

  alice.run("sublet addresses reserve");
  EXPECT_NE(serve("blue", "--group web --gpus 5").node,
            serve("green", "--group web --gpus 5").node);
  for (const std::string name : {"blue", "green", "blue"}) {
    alice.run("sublet addresses attach 192.0.2.100 " + name);
    eventually([&] { return from_world("192.0.2.100") == name; }, "the address at " + name);
    EXPECT_EQ(seen_as(name), "192.0.2.100");
  }
  eventually(
      [&] {
        return seen_as("green").starts_with("192.0.2.1") && seen_as("green") != "192.0.2.100";
      },
      "its node's address again");
}

TEST_F(NorthSouth, EgressIsWhatLeftByTheLinkAndBandwidthIsCapped) {
  start("network.internet_mbit_per_gpu = 16");
  demo->admin.run("sublet admin nodes cordon demo-2");
  sh(fmt::format(
      R"(curl -sSf -X PATCH -H 'Authorization: Bearer {}' {}/operator/v1/offers/h100 -d '{{"meters": [{{"meter": "egress", "price": "10", "unit": "GB"}}]}}')",
      demo->file().operator_key, demo->file().operator_url));
  demo->launch("pod");
  const auto on_the_link = [&] {
    return std::stod(sh("ip netns exec world cat /sys/class/net/node1/statistics/rx_bytes"));
  };
  const double before = on_the_link();
  const Daemon sink({"ip", "netns", "exec", "world", "busybox", "nc", "-ll", "-p", "9", "-e", "dd",
                     "of=/dev/null"});
  const auto takes = [&](const std::string& script) {
    const Duration began = monotonic_now();
    demo->alice.inside("pod", script);
    return monotonic_now() - began;
  };
  // 6 MiB at 2 MB a second, less the first second's burst. Only the cap can make this fail.
  const std::string send = "dd if=/dev/zero bs=1M count=6 | nc 192.0.2.254 9";
  EXPECT_GT(takes(send), 1900ms);
  demo->kill("agent");
  takes(send);
  demo->alice.run("sublet stop pod; sublet start pod");
  takes(send);
  const double sent = on_the_link() - before;
  EXPECT_GT(takes("wget -qO /dev/null 192.0.2.254/big"), 1900ms);
  const double in_all = on_the_link() - before;
  demo->alice.run("sublet rm pod");
  EXPECT_GT(sent, 18 * kMiB);
  EXPECT_NEAR(static_cast<double>(demo->alice.lease("pod").egress_bytes) / in_all, 1, 0.01);
  EXPECT_THAT(demo->admin.run("sublet admin invoices issue first-tenant --json"),
              HasSubstr("pod: egress"));
  eventually(
      [&] {
        return demo->in_node_network("nft list counters").find("lease-") == std::string::npos;
      },
      "the counter removed");
}

TEST_F(NorthSouth, SshAndPortsOfANodeBehindNatGoThroughTheServer) {
  start("relay = { ports = '4000-4009', listen = '127.0.0.1' }", "network.behind_nat = true");
  const protocol::Lease lease = serve("pod", "-p 80");
  const User& alice = demo->alice;
  EXPECT_THAT(lease.ssh->port, AllOf(testing::Ge(4000), testing::Le(4009)));
  const std::string port = fmt::format("127.0.0.1:{}", lease.ports.at(0).host_port);
  EXPECT_EQ(sh("curl -sS " + port), "pod");
  alice.run(
      fmt::format("head -c 20M /dev/urandom >sent; scp -q {0} sent pod:/tmp/file; curl -sS "
                  "{1}/file | cmp - sent",
                  alice.ssh_options(lease), port));
  demo->kill("server");
  eventually([&] { return alice.attempt("sublet ssh pod true").status == 0; }, "the relay back");
  alice.run("sublet stop pod");
  EXPECT_EQ(sh(fmt::format("curl -s -m 20 {} || echo closed", port)), "closed");
}

// The adapter's device is /dev/null under another name.
TEST(Rdma, GoesOnlyToAWholeNodeThatIsInItsTenantsPartition) {
  const Scratch scratch;
  const host::Path program =
      scratch.write("partition", "[ ! -e \"$0.fails\" ] && echo \"$@\" >>\"$0.log\"\n");
  const Demo demo(
      {"--agent-settings",
       scratch.write(
           "agent.toml",
           fmt::format("rdma = {{ adapters = ['mlx5_0'], partition_command = ['sh', '{}'] }}",
                       program.native()))});
  sh(fmt::format(
      "cd '{}/demo-1/driver'; mkdir -p "
      "sys/class/infiniband/mlx5_0/device/infiniband_verbs/uverbs0; mkdir -m 755 dev/infiniband; "
      "for name in uverbs0 uverbs1 umad0 rdma_cm; do mknod -m 666 dev/infiniband/$name c 1 3; done",
      demo.data().native()));
  demo.launch("part", "--gpus 7");
  EXPECT_EQ(demo.alice.inside("part", "ls /dev | grep infiniband || true"), "");
  demo.alice.run("sublet rm part");
  EXPECT_FALSE(host::exists(scratch / "partition.log"));

  const protocol::Lease whole = demo.launch("whole", "--gpus 8");
  EXPECT_EQ(demo.alice.inside("whole", "echo >/dev/infiniband/uverbs0; ls /dev/infiniband | xargs"),
            "rdma_cm uverbs0");
  scratch.write("partition.fails", "");
  demo.alice.run("sublet rm whole --no-wait");
  eventually([&] { return demo.alice.run("sublet wipes whole").contains("UTC: failed"); },
             "the failure");
  EXPECT_EQ(demo.free_gpus(), 0);
  must(host::remove_tree(scratch / "partition.fails"));
  demo.alice.await_state("whole", protocol::LeaseState::ended);
  EXPECT_EQ(host::read_value(scratch / "partition.log"),
            fmt::format("join {0} {1} mlx5_0\nleave {0} {1} mlx5_0", whole.org, whole.id));
}

}  // namespace
}  // namespace sublet
