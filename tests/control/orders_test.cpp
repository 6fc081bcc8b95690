#include <future>
#include <latch>
#include <set>

#include "control/capacity/rooms.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseOrder;
using protocol::LeaseState;

class Orders : public CloudTest {
 public:
  // How often each outcome came of placing that many one-GPU orders at the same moment.
  std::map<std::string, int> stampede(const std::vector<Party>& tenants, int count) {
    std::latch start(count);
    std::vector<std::future<std::string>> replies(count);
    for (size_t i = 0; auto& reply : replies) {
      reply = std::async(std::launch::async, [&, i = i++] {
        start.arrive_and_wait();
        const auto lease = cloud.place(tenants[i % tenants.size()]);
        return lease ? "placed" : lease.error().code;
      });
    }
    std::map<std::string, int> outcomes;
    for (auto& reply : replies) ++outcomes[reply.get()];
    return outcomes;
  }

  std::vector<Party> many_tenants() {
    std::vector<Party> tenants{alice, bob};
    while (tenants.size() < 10)
      tenants.push_back(cloud.add_tenant(fmt::format("tenant-{}", tenants.size())));
    return tenants;
  }

  std::vector<Lease> all_leases() {
    return cloud.admin.get<protocol::Page<Lease>>("/operator/v1/leases").items;
  }
};
ON_BOTH_DATABASES(Orders);

using Outcomes = std::map<std::string, int>;

TEST_P(Orders, NodesThatAreAlikeAreReadOnceAndAllCounted) {
  for (int number = 2; number <= 6; ++number) cloud.add_node(fmt::format("gpu-{}", number));
  must(cloud.admin.fetch("PATCH", "/operator/v1/nodes/gpu-6", R"({"cordoned": true})"));
  for (const int gpus : {8, 8, 3}) cloud.launch(alice, Cloud::order(gpus));
  cloud.join("mute",
             must(cloud.admin.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens")).token,
             8, [](FakeNode& mute) { mute.powered = false; });

  // Full, partly sold, free, cordoned, and never heard from.
  EXPECT_THAT(must(cloud.database().read(&control::capacity::sample_fleet)), SizeIs(5));
  EXPECT_EQ(cloud.free_gpus(), 5 + 16);
  const auto counts = cloud.admin.get<protocol::Capacity>("/operator/v1/capacity");
  EXPECT_EQ(json::print(std::vector{counts.delivered, counts.healthy, counts.active}),
            R"([{"nodes":7,"gpus":48},{"nodes":6,"gpus":48},{"nodes":3,"gpus":19}])");
}

TEST_P(Orders, FiftyAtOnceOnEightGpusGiveExactlyEightLeases) {
  EXPECT_EQ(stampede(many_tenants(), 50),
            (Outcomes{{"placed", 8}, {"409 insufficient_capacity", 42}}));
  cloud.settle();
  std::set<std::string> gpus, addresses;
  std::set<int> ports;
  for (const Lease& lease : all_leases()) {
    ASSERT_EQ(lease.state, LeaseState::active);
    gpus.insert(lease.gpus.at(0).uuid);
    addresses.insert(lease.private_ip->text());
    ports.insert(lease.ssh->port);
  }
  EXPECT_THAT(all_leases(), SizeIs(8));
  EXPECT_THAT(gpus, SizeIs(8));
  EXPECT_THAT(addresses, SizeIs(8));
  EXPECT_THAT(ports, SizeIs(8));
}

TEST_P(Orders, NoneIsRefusedWhileAnotherNodeHasRoom) {
  for (const char* name : {"gpu-2", "gpu-3", "gpu-4"}) cloud.add_node(name, 2);
  EXPECT_EQ(stampede(many_tenants(), 14), (Outcomes{{"placed", 14}}));
}

TEST_P(Orders, QuotaAndCreditHoldWhenOrdersArriveTogether) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/organisations/alice/quota", R"({"gpus": 3})"));
  EXPECT_EQ(stampede({alice}, 10), (Outcomes{{"placed", 3}, {"409 quota_exceeded", 7}}));
  // A quarter of an hour of two GPUs.
  EXPECT_EQ(stampede({cloud.add_tenant("carol", "1.20")}, 10),
            (Outcomes{{"placed", 2}, {"402 insufficient_credit", 8}}));
}

TEST_P(Orders, EachRefusalNamesItsCauseAndLeavesNothingBehind) {
  const std::string key = json::quote(kPublicKey);
  const auto with = [&](std::string_view more) {
    return fmt::format(R"({{"offer":"h100","gpus":1,"image":"busybox","ssh_public_key":{},{}}})",
                       key, more);
  };
  const std::pair<std::string, std::string> cases[] = {
      {R"({"offer": "h100",)", "400 malformed_json"},
      {with(R"("gpus":"1")"), "400 wrong_type: gpus: expected a number"},
      {with(R"("colour":"red")"), "400 unknown_field: colour"},
      {R"({"offer":"h100","gpus":1})", "400 missing_field: image"},
      {R"({"offer":"h100","gpus":1,"image":"busybox"})", "400 missing_field: ssh_public_key"},
      {with(R"("offer":"b200")"),
       R"(400 unknown_offer: offer: "b200" is not on sale; choose from h100)"},
      {with(R"("image":"Not An Image")"), "image: \"Not An Image\" is not an image name"},
      {with(R"("gpus":0)"), "gpus: \"0\" is not a number of GPUs"},
      {with(R"("gpus":0.5)"), "sells whole GPUs"},
      {with(R"("gpus":9)"), "409 insufficient_capacity"},
      {with(R"("nodes":2)"), "2 nodes with 1 GPU, and the fleet has 1"},
      {with(R"("name":"a b")"), "name: \"a b\" cannot be used"},
      {with(R"("project":"absent")"), "404 not_found: there is no project"},
      {with(R"("ports":[22])"), "ports: 22 is always published"},
      {with(R"("ports":[80,80])"), "ports: 80 is listed twice"},
      {with(R"("env":{"A=B":"c"})"), "env: \"A=B\" is not a variable name"},
      {with(R"("env":{"A":"1"},"secrets":{"A":"2"})"), "secrets: A is in `env` as well"},
      {with(fmt::format(R"("env":{{"A":"{}"}})", std::string(200'000, 'x'))),
       "together are over 120 KiB"},
      {with(R"("ssh_public_key":"-----BEGIN OPENSSH PRIVATE KEY-----")"), "400 private_key"}};
  for (const auto& [body, cause] : cases)
    EXPECT_THAT(refusal(alice.fetch("POST", "/v1/leases", body)), HasSubstr(cause));
  EXPECT_THAT(refusal(cloud.place(cloud.add_tenant("poor", "0"))),
              HasSubstr("402 insufficient_credit: you have 0.00 USD of credit and need 0.60 USD"));
  EXPECT_THAT(all_leases(), IsEmpty());
  EXPECT_THAT(alice.get<protocol::Page<protocol::SshKey>>("/v1/ssh-keys").items, IsEmpty());
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Orders, AProjectHasItsOwnQuota) {
  must(alice.fetch("POST", "/v1/projects", R"({"name":"lab","gpu_quota":2})"));
  LeaseOrder order = Cloud::order(2);
  order.project = "lab";
  must(cloud.place(alice, order));
  EXPECT_THAT(refusal(cloud.place(alice, order)),
              HasSubstr("project lab may hold 2 GPUs and holds 2"));
  must(cloud.place(alice));
  must(alice.fetch("PUT", "/v1/projects/lab/quota", "{}"));
  must(cloud.place(alice, order));
}

TEST_P(Orders, ANameIsUniqueOnlyAmongAnOrganisationsLiveLeases) {
  LeaseOrder order = Cloud::order();
  order.name = "train";
  const LeaseId first = cloud.launch(alice, order);
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("name_taken"));
  cloud.launch(bob, order);
  must(cloud.ask(alice, first, "terminate"));
  cloud.settle();
  cloud.clock.advance(1s);
  const LeaseId second = cloud.launch(alice, order);
  EXPECT_EQ(alice.get<Lease>("/v1/leases/train").id, second);
  must(cloud.ask(alice, second, "terminate"));
  cloud.settle();
  EXPECT_EQ(alice.get<Lease>("/v1/leases/train").id, second);
}

TEST_P(Orders, GetHostResourcesInProportionToTheirGpus) {
  const protocol::Resources has = must(cloud.place(alice, Cloud::order(3))).resources;
  EXPECT_EQ(has.cpu_millis, 36'000);
  EXPECT_EQ(has.memory_bytes, 600 * kGiB);
  EXPECT_EQ(has.disk_bytes, 150 * kGiB);
}

TEST_P(Orders, KeepThePriceThatTheyWereMadeAt) {
  const LeaseId lease = cloud.launch(alice);
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                         R"({"price_per_gpu_hour":"9","on_sale":false})"));
  cloud.run_for(1min);
  EXPECT_EQ(cloud.available(alice), money("999.96"));
  EXPECT_EQ(cloud.lease(lease).price_per_gpu_hour, money("2.40"));
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("unknown_offer"));
}

TEST_P(Orders, SkipNodesThatAreCordonedSimulatedOrOfAnotherModel) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/nodes/gpu-1", R"({"cordoned":true})"));
  cloud.add_node("simulated").host.simulated = true;
  for (auto& gpu : cloud.add_node("other").gpus) gpu.model = "NVIDIA H1000";
  cloud.settle();
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("insufficient_capacity"));
  cloud.policy.fleet.sell_simulated = true;
  cloud.settle();
  EXPECT_TRUE(must(cloud.place(alice)).simulated);
}

TEST_P(Orders, UseEachNodesConfiguredAddressAndPorts) {
  cloud.policy.nodes["gpu-1"] = {"gpu-1.example.com", PortRange{3000, 3002}};
  LeaseOrder order = Cloud::order();
  order.ports = {8888};
  const Lease lease = cloud.lease(cloud.launch(alice, order));
  EXPECT_EQ(lease.ssh->host, "gpu-1.example.com");
  EXPECT_THAT((std::set{lease.ssh->port, lease.ports.at(0).host_port}),
              AllOf(SizeIs(2), testing::IsSubsetOf({3000, 3001, 3002})));
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("out of ports"));
}

}  // namespace
}  // namespace sublet
