#include "control/networks/links.hpp"

#include "control/fleet/nodes.hpp"
#include "control/networks/networks.hpp"
#include "control/networks/security_groups.hpp"

namespace sublet::control::networks {
namespace {

Result<protocol::NetworkOrder> order_for(Tx& tx, const protocol::NetworkPort& port,
                                         std::span<const leases::Fitted> members) {
  const Network joined = TRY(tx.find<Network>("WHERE id = ?", port.network)).value();
  protocol::NetworkOrder order{joined.id, joined.vni, joined.range, port.address};
  std::map<NodeId, IpRange> ends;
  for (const leases::Fitted& member : members) {
    const auto [end, is_new] = ends.try_emplace(*member.node);
    if (is_new)
      end->second = TRY(tx.find<fleet::Node>("WHERE id = ?", member.node))->peer_address();
    if (end->second.is_v4())
      order.members.push_back({member.name, member.fittings.port->address, end->second});
  }
  return order;
}

}  // namespace

protocol::Bandwidth bandwidth_of(const Policy& policy, const leases::Lease& lease) {
  const auto part = [&](int64_t per_gpu) {
    return std::max<int64_t>(per_gpu * lease.eighths.count / Eighths::kPerGpu, 1);
  };
  return {policy.network.internet_mbit_per_gpu.transform(part),
          policy.network.private_mbit_per_gpu.transform(part)};
}

Result<protocol::PodLinks> links_of(Tx& tx, const Policy& policy, const leases::Lease& lease) {
  const auto& [port, groups, public_address, volumes] = lease.fittings;
  const protocol::Bandwidth limits = bandwidth_of(policy, lease);
  protocol::PodLinks links{.public_address = public_address,
                           .internet_mbit = limits.internet_mbit,
                           .private_mbit = limits.private_mbit};
  std::vector<leases::Fitted> members;
  if (port) {
    members = TRY(leases::fitted_in(tx, lease.org, lease.project));
    std::erase_if(members, [&](const leases::Fitted& each) {
      return !each.node || !each.fittings.port || each.fittings.port->network != port->network;
    });
    links.network = TRY(order_for(tx, *port, members));
  }
  for (const std::string& name : groups) {
    for (const protocol::InboundRule& rule : TRY(group(tx, {lease.org}, name)).rules) {
      protocol::Admission admits{rule.protocol, rule.port.value_or(0),
                                 rule.last_port.value_or(rule.port.value_or(0))};
      if (rule.from) admits.from.push_back(*rule.from);
      if (rule.from && public_address) links.public_admits.push_back(admits);
      for (const leases::Fitted& member : members) {
        if (std::ranges::count(member.fittings.security_groups, rule.from_group) > 0)
          admits.from.push_back(member.fittings.port->address);
      }
      if (port && !admits.from.empty()) links.network->admits.push_back(std::move(admits));
    }
  }
  return links;
}

Result<> announce_links(Tx& tx, const OrgId& org, const ProjectId& project) {
  std::set<NodeId> nodes;
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, org, project))) {
    if (lease.node && (lease.fittings.port || lease.fittings.public_address))
      nodes.insert(*lease.node);
  }
  for (const NodeId& node : nodes) TRY(fleet::desired_changed(tx, node));
  return {};
}

}  // namespace sublet::control::networks
