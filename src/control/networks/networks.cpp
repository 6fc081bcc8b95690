#include "control/networks/networks.hpp"

#include "control/fleet/nodes.hpp"
#include "control/identity/owned.hpp"

namespace sublet::control::networks {
namespace {

constexpr int64_t kMostMembers = 1000;
// The network's own address and its DNS server's come first, and its broadcast address last.
constexpr int64_t kFirstMember = 2;
// Clear of the VNI of the tunnel between the members of multi-node leases.
constexpr int64_t kFirstVni = 1 << 16, kVnis = (1 << 24) - kFirstVni;

Result<IpRange> private_range(const Policy& policy, const std::string& typed) {
  const std::string_view written = text::trim(typed);
  const IpRange range = TRY(IpRange::parse(written));
  if (!range.is_v4()) return invalid("private networks have only IPv4");
  if (range.prefix_length() < 16 || range.prefix_length() > 28)
    return invalid("use a range from /16 to /28, such as 10.1.0.0/24");
  if (range.text() != written)
    return invalid("{} is not the start of a range; did you mean {}?", written, range);
  if (std::ranges::none_of(
          std::array{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"},
          [&](const char* each) { return IpRange::parse(each)->contains(range); }))
    return invalid(
        "{} is not private; choose within 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16 or "
        "100.64.0.0/10",
        range);
  std::vector<IpRange> reserved = policy.network.reserved;
  reserved.push_back(policy.fleet.pod_network);
  for (const IpRange& each : reserved) {
    if (each.overlaps(range))
      return invalid("{} overlaps {}, which is reserved for the cloud itself", range, each);
  }
  return range;
}

Result<IpRange> chosen_address(const Network& network, const std::set<IpRange>& taken,
                               const IpRange& chosen) {
  const IpRange first = network.range.at(kFirstMember),
                last = network.range.at(network.range.size() - 2);
  if (!chosen.is_v4() || chosen.size() != 1 || chosen < first || chosen > last)
    return invalid("network_address: use one from {} to {}", first, last);
  if (!taken.contains(chosen)) return chosen;
  return fail(ErrorKind::conflict, "address_taken", "network_address: another lease has {}",
              chosen);
}

Result<IpRange> free_address(const Network& network, const std::set<IpRange>& taken) {
  for (int64_t index = kFirstMember; index < network.range.size() - 1; ++index) {
    if (!taken.contains(network.range.at(index))) return network.range.at(index);
  }
  return fail(ErrorKind::conflict, "network_full", "network: {} has no free address in {}",
              network.name, network.range);
}

}  // namespace

Result<Network> create_network(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                               const protocol::NewNetwork& request) {
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_addition(tx, tenant.org, "networks", "network", request.name,
                               policy.network.most_networks));
  Network made{tx.new_id<NetworkId>(),
               tenant.org,
               TRY(identity::project(tx, tenant, request.project)).id,
               request.name,
               TRY(fleet::region_for(tx, request.region)),
               TRY(about("range", private_range(policy, request.range))),
               0,
               tx.now()};
  do {
    made.vni = kFirstVni + static_cast<int64_t>(tx.random().below(kVnis));
  } while (TRY(tx.find<Network>("WHERE vni = ?", made.vni)));
  TRY(tx.insert(made));
  return made;
}

Result<Network> network(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  return identity::owned<Network>(tx, tenant, "network", reference);
}

Result<std::vector<protocol::NetworkMember>> members_of(Tx& tx, const Network& network) {
  std::vector<protocol::NetworkMember> members;
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, network.org, network.project))) {
    if (const auto& port = lease.fittings.port; port && port->network == network.id)
      members.push_back({lease.id, lease.name, port->address,
                         fmt::format("{}.{}", text::lower(lease.name), protocol::kPrivateDomain),
                         lease.fittings.security_groups});
  }
  return members;
}

Result<> remove_network(Tx& tx, const Network& network) {
  TRY(identity::lock(tx, network.org));
  if (const auto members = TRY(members_of(tx, network)); !members.empty())
    return fail(ErrorKind::conflict, "in_use",
                "lease {} is on {}; terminate the network's leases first", members.front().name,
                network.name);
  TRY(tx.execute("DELETE FROM networks WHERE id = ?", network.id));
  return {};
}

Result<> join_network(Tx& tx, std::span<leases::Lease> members, const protocol::LeaseOrder& order) {
  if (order.network_address && (!order.network || members.size() > 1))
    return invalid("network_address: it goes with `network`, on a lease of one node");
  if (!order.network) return {};
  const Network joined =
      TRY(about("network", network(tx, {members.front().org, std::vector{members.front().project}},
                                   *order.network)));
  std::set<IpRange> taken;
  for (const protocol::NetworkMember& member : TRY(members_of(tx, joined)))
    taken.insert(member.address);
  if (std::ssize(taken) + std::ssize(members) > kMostMembers)
    return fail(ErrorKind::conflict, "network_full", "network: one has at most {} members",
                kMostMembers);
  for (leases::Lease& member : members) {
    TRY(leases::require_region(tx, member, joined.region, "network " + joined.name));
    leases::require_feature(member, protocol::Feature::networks);
    const IpRange address =
        TRY(order.network_address ? chosen_address(joined, taken, *order.network_address)
                                  : free_address(joined, taken));
    taken.insert(address);
    member.fittings.port = {joined.id, joined.name, address};
  }
  return {};
}

}  // namespace sublet::control::networks
