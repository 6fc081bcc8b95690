#include "fittings/depot.hpp"

namespace sublet {
namespace {

class PrivateNetworks : public DepotTest {
 public:
  static protocol::LeaseOrder on_network(const std::string& name,
                                         std::vector<std::string> groups = {}, int gpus = 1) {
    protocol::LeaseOrder order = Cloud::order(gpus);
    order.name = name;
    order.network = "lan";
    order.security_groups = std::move(groups);
    return order;
  }
  static std::string create(const Party& tenant, const std::string& range,
                            const std::string& name = "lan") {
    return refusal(
        tenant.send<protocol::Network>("POST", "/v1/networks", protocol::NewNetwork{name, range}));
  }
  protocol::PodLinks links_of(const LeaseId& lease) {
    return *std::ranges::find(node_of(lease).desired.workloads, lease,
                              &protocol::WorkloadOrder::lease)
                ->pod->links;
  }
  std::string address_of(const LeaseId& lease) {
    return cloud.lease(lease).fittings.port->address.text();
  }
};
ON_BOTH_DATABASES(PrivateNetworks);

TEST_P(PrivateNetworks, RefuseABadOrReservedRangeWithTheReason) {
  cloud.policy.network.reserved = {*IpRange::parse("192.168.50.0/24")};
  for (const auto& [range, reason] :
       std::map<std::string, std::string>{{"nonsense", "not an address or a range"},
                                          {"10.0.0.0/33", "not an address or a range"},
                                          {"10.0.0.0/8", "/16 to /28"},
                                          {"10.0.0.0/30", "/16 to /28"},
                                          {"10.1.0.7/24", "did you mean 10.1.0.0/24"},
                                          {"8.8.8.0/24", "not private"},
                                          {"169.254.0.0/24", "not private"},
                                          {"127.0.0.0/24", "not private"},
                                          {"fd00::/64", "only IPv4"},
                                          {"10.209.0.0/24", "10.208.0.0/12, which is reserved"},
                                          {"192.168.0.0/16", "192.168.50.0/24, which is reserved"}})
    EXPECT_THAT(create(alice, range), AllOf(HasSubstr("range: "), HasSubstr(reason))) << range;
  EXPECT_EQ(create(alice, " 10.1.0.0/24 "), "succeeded");
  EXPECT_EQ(create(bob, "10.1.0.0/24"), "succeeded");
  EXPECT_THAT(create(alice, "10.2.0.0/24"), HasSubstr("name_taken"));
  cloud.policy.network.most_networks = 1;
  EXPECT_THAT(create(alice, "10.2.0.0/24", "more"), HasSubstr("at most 1 network"));
}

TEST_P(PrivateNetworks, KeepAnAddressOverAStopAndFreeItAtTheEnd) {
  create(alice, "10.1.0.0/28");
  const LeaseId first = cloud.launch(alice, on_network("a"));
  protocol::LeaseOrder chosen = on_network("b");
  for (const auto& [address, reason] :
       std::map<std::string, std::string>{{"10.1.0.2", "address_taken"},
                                          {"10.1.0.1", "from 10.1.0.2 to 10.1.0.14"},
                                          {"10.1.0.15", "from 10.1.0.2"},
                                          {"::1", "from 10.1.0.2"}}) {
    chosen.network_address = *IpRange::parse(address);
    EXPECT_THAT(refusal(cloud.place(alice, chosen)), HasSubstr(reason));
  }
  must(cloud.ask(alice, first, "stop"));
  cloud.settle();
  EXPECT_EQ(address_of(cloud.launch(alice, on_network("b"))), "10.1.0.3");
  must(cloud.ask(alice, first, "start"));
  cloud.settle();
  EXPECT_EQ(links_of(first).network->address.text(), "10.1.0.2");
  EXPECT_THAT(refused(alice, "DELETE", "/v1/networks/lan"), HasSubstr(" is on lan"));
  EXPECT_THAT(refusal(cloud.place(bob, on_network("c"))), HasSubstr("you have no network"));
  end(alice, first);
  EXPECT_EQ(address_of(cloud.launch(alice, on_network("c"))), "10.1.0.2");
}

TEST_P(PrivateNetworks, TellEachNodeItsPeersAndWhatTheirGroupsAdmit) {
  create(alice, "10.1.0.0/24");
  create(bob, "10.1.0.0/24");
  const auto group = [&](const std::string& rule) {
    return refused(alice, "POST", "/v1/security-groups",
                   fmt::format(R"({{"name": "team", "rules": [{}]}})", rule));
  };
  EXPECT_THAT(group(R"({"protocol": "icmp", "port": 1, "from": "0.0.0.0/0"})"),
              HasSubstr("rules[0]: only tcp and udp"));
  EXPECT_THAT(group(R"({"protocol": "tcp", "port": 9, "last_port": 8, "from": "0.0.0.0/0"})"),
              HasSubstr("lower first"));
  EXPECT_THAT(group(R"({"protocol": "tcp"})"), HasSubstr("give `from` or `from_group`"));
  EXPECT_THAT(group(R"({"protocol": "tcp", "from_group": "none"})"),
              HasSubstr("no security group"));
  EXPECT_EQ(group(R"({"protocol": "tcp", "port": 80, "from_group": "team"})"), "succeeded");
  const LeaseId first = cloud.launch(alice, on_network("a", {"team"}, 5)),
                far = cloud.launch(alice, on_network("b", {}, 5)),
                stranger = cloud.launch(bob, on_network("a"));
  EXPECT_THAT(links_of(first).network->members, SizeIs(2));
  EXPECT_THAT(links_of(stranger).network->members, SizeIs(1));
  EXPECT_NE(links_of(first).network->vni, links_of(stranger).network->vni);
  EXPECT_THAT(links_of(far).network->admits, IsEmpty());
  EXPECT_THAT(links_of(first).network->admits.at(0).from, SizeIs(1));

  must(alice.fetch("PUT", "/v1/leases/b/security-groups", R"({"security_groups": ["team"]})"));
  cloud.settle();
  EXPECT_THAT(links_of(first).network->admits.at(0).from, SizeIs(2));
  EXPECT_THAT(refused(alice, "DELETE", "/v1/security-groups/team"), HasSubstr("in_use"));
  end(alice, far);
  EXPECT_THAT(links_of(first).network->members, SizeIs(1));
}

TEST_P(PrivateNetworks, GoOnlyToNodesThatCanHaveThem) {
  create(alice, "10.1.0.0/24");
  node.host.features.clear();
  cloud.settle();
  EXPECT_EQ(cloud.lease(cloud.launch(alice, on_network("a"))).node, second.id);
  second.host.features.clear();
  cloud.settle();
  EXPECT_THAT(refusal(cloud.place(alice, on_network("b"))), HasSubstr("is set up for networks"));
}

TEST_P(PrivateNetworks, AFloatingAddressMovesIsBilledAndIsNotHandedOnWhileANodeHasIt) {
  using protocol::PublicAddress;
  EXPECT_THAT(refused(alice, "POST", "/v1/addresses"), HasSubstr("no_addresses"));
  const auto pool = [&](const char* range) {
    return refused(cloud.admin, "POST", "/operator/v1/address-pools",
                   fmt::format(R"({{"range": "{}"}})", range));
  };
  EXPECT_THAT(pool("10.208.0.0/24"), HasSubstr("overlaps"));
  EXPECT_EQ(pool("203.0.113.9"), "succeeded");
  EXPECT_THAT(pool("203.0.113.0/24"), HasSubstr("overlaps"));
  set_price(protocol::ServiceKind::public_addresses, "6", "address-hour");
  const LeaseId first = cloud.launch(alice), next = cloud.launch(alice);
  const IpRange address = must(call<PublicAddress>(alice, "POST", "/v1/addresses")).address;
  for (const LeaseId& lease : {first, next}) {
    must(alice.send<PublicAddress>("PUT", "/v1/addresses/203.0.113.9/lease",
                                   protocol::AddressTarget{lease.text()}));
    cloud.settle();
    EXPECT_EQ(links_of(lease).public_address, address);
  }
  EXPECT_FALSE(links_of(first).public_address);
  EXPECT_THAT(refused(alice, "DELETE", "/v1/addresses/203.0.113.9"), HasSubstr("detach it first"));
  EXPECT_THAT(refused(cloud.admin, "DELETE", "/operator/v1/address-pools/203.0.113.9"),
              HasSubstr("in_use"));
  node.host.public_addresses = {address};
  end(alice, next);
  cloud.run_until(cloud.clock.now() + 10min, 5min);
  must(alice.fetch("DELETE", "/v1/addresses/203.0.113.9"));
  cloud.run_until(cloud.clock.now() + 10min, 5min);
  EXPECT_EQ(invoiced(alice).at("public IPv4: addresses"), "1.00");

  protocol::LeaseOrder order = Cloud::order();
  order.public_address = true;
  EXPECT_THAT(refusal(cloud.place(bob, order)), HasSubstr("no_addresses"));
  node.host.public_addresses.clear();
  cloud.settle();
  end(bob, cloud.launch(bob, order));
  EXPECT_THAT(bob.get<protocol::Page<PublicAddress>>("/v1/addresses").items, IsEmpty());
}

TEST_P(PrivateNetworks, EgressIsChargedOnceThroughRepeatsAndALostCounter) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                         R"({"meters": [{"meter": "egress", "price": "10", "unit": "GB"}]})"));
  protocol::LeaseOrder order = Cloud::order();
  order.name = "sender";
  const LeaseId lease = cloud.launch(alice, order);
  FakeNode& own = node_of(lease);
  other_than(own).egress = {{lease, "forged", 900'000'000}};
  for (const auto& [series, bytes] : {std::pair{"one", 100'000'000},
                                      {"one", 300'000'000},
                                      {"one", 200'000'000},
                                      {"two", 50'000'000}}) {
    own.egress = {{lease, series, bytes}};
    cloud.run_for(10s);
    cloud.restart_server();
  }
  EXPECT_EQ(cloud.lease(lease).egress_bytes, 350'000'000);
  EXPECT_EQ(invoiced(alice).at("sender: egress"), "3.50");
  own.egress = {{lease, "two", 150'000'000}};
  end(alice, lease);
  EXPECT_EQ(invoiced(alice).at("sender: egress"), "1.00");
}

TEST_P(PrivateNetworks, NodesBehindNatShareTheRelaysPorts) {
  node.host.behind_nat = second.host.behind_nat = true;
  cloud.settle();
  EXPECT_THAT(cloud.admin.get<protocol::Node>("/operator/v1/nodes/gpu-1").off_sale_reasons,
              ElementsAre(HasSubstr("relay.ports")));
  cloud.policy.relay = {.ports = PortRange{4000, 4001}, .host = "relay.example.com"};
  cloud.settle();
  const LeaseId first = cloud.launch(alice, Cloud::order(5)),
                next = cloud.launch(bob, Cloud::order(5));
  EXPECT_EQ(cloud.lease(first).ssh->host, "relay.example.com");
  EXPECT_EQ(cloud.lease(first).ssh->port + cloud.lease(next).ssh->port, 8001);
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("out of ports"));
  // One that waits for a port holds nobody else up.
  protocol::LeaseOrder patient = Cloud::order(4);
  patient.wait = 1h;
  patient.ports = {80};
  const LeaseId waiting = must(cloud.place(bob, patient)).id;
  end(alice, first);
  cloud.launch(alice);
  EXPECT_EQ(cloud.state(waiting), LeaseState::queued);
}

}  // namespace
}  // namespace sublet
