#include "agent/networks/firewall.hpp"

#include "agent/networks/scripts.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

// Each chain first lets go of packets that have nothing to do with this agent's links. The
// priorities are those of raw, filter (just ahead of the host's own), dstnat and srcnat.
//
// The tunnels' packets are not tracked. If they were, they would pass for replies to a pod that had
// sent from the tunnels' port to another node, and be handed to it.
constexpr std::string_view kTable = R"(table inet {table}
delete table inet {table}
table inet {table} {{
  chain sources {{
    type filter hook prerouting priority -300
    iifname != "sublet*" udp dport {tunnel_port} notrack
    iifname != "{table}-*" accept
    ip daddr 127.0.0.0/8 drop
{sources}    drop
  }}
  chain to_tunnels {{
    type filter hook output priority -300
    udp dport {tunnel_port} notrack
  }}
  chain to_node {{
    type filter hook input priority -10
{tunnel_ends}    iifname != "{table}-*" accept
    ct state established,related accept
{closed_ranges}{resolvers}{allowed_hosts}    goto refuse
  }}
  chain through_node {{
    type filter hook forward priority -10
    iifname != "{table}-*" oifname != "{table}-*" accept
    ct state established,related accept
    ct state invalid drop
{flows}{public_gates}{neighbours}    iifname "sublet*" oifname "sublet*" goto refuse
    oifname "{table}-*" ct status dnat accept
    oifname "{table}-*" drop
{closed_ranges}{closed_links}{resolvers}{ranges}  }}
  chain admitted {{
    type filter hook forward priority -9
{limits}  }}
  chain refuse {{
    meta l4proto tcp reject with tcp reset
    reject
  }}
  chain published {{
{public_addresses}{ports}  }}
  chain from_outside {{
    type nat hook prerouting priority -100
    fib daddr type local jump published
  }}
  chain from_node {{
    type nat hook output priority -100
    fib daddr type local jump published
  }}
  chain leaving {{
    type nat hook postrouting priority 100
    oifname "{table}-*" ip saddr 127.0.0.0/8 masquerade
    oifname "{table}-*" accept
{masquerades}  }}
}}
)";

// The kernel has one table of connections for the whole node.
constexpr int kMostFlows = 16384;

template <class... Args>
void add_rule(std::string& rules, fmt::format_string<Args...> rule, Args&&... args) {
  rules += "    " + fmt::format(rule, std::forward<Args>(args)...) + "\n";
}

// The parts of the table, named as its text names them.
struct Rules {
  std::string sources, flows, limits, public_gates, neighbours, closed_ranges, closed_links,
      resolvers, ranges;
  std::string tunnel_ends, allowed_hosts, public_addresses, ports, masquerades;
};

// What comes to a public address passes the pod's security groups. Another pod of the node does not
// come from an address that they could know, so it passes only the rules that are for anyone.
void add_public_address(Rules& rules, const std::string& link, const Attachment& pod) {
  const IpRange& address = *pod.links.public_address;
  add_rule(rules.public_addresses, "ip daddr {} dnat ip to {}", address, pod.address.ip);
  add_rule(rules.masquerades, "ip saddr {} snat ip to {}", pod.address.ip, address);
  const std::string to_it = fmt::format(R"(oifname "{}" ct original ip daddr {})", link, address);
  for (const protocol::Admission& rule : pod.links.public_admits) {
    add_rule(rules.public_gates, "{} {}{} accept", to_it,
             rule.from.front().prefix_length() == 0 ? "" : R"(iifname != "sublet*" )",
             match_for(rule));
  }
  add_rule(rules.public_gates, "{} drop", to_it);
}

void add_members(Rules& rules, std::string_view agent, const Attachment& pod) {
  std::vector<IpRange> peers;
  for (const protocol::Peer& member : pod.members) {
    if (member.ip != pod.address.ip) peers.push_back(member.ip);
  }
  if (peers.empty()) return;
  const std::string link = link_name(agent, pod.address.slot), tunnel = tunnel_name(agent),
                    all = set_of(peers);
  add_rule(rules.sources, R"(iifname "{}" ip saddr {} ip daddr {} accept)", tunnel, all,
           pod.address.ip);
  add_rule(rules.neighbours, R"(iifname "{}" oifname "{}" ip daddr {} accept)", link, tunnel, all);
  add_rule(rules.neighbours, R"(iifname "{}" oifname "{}" accept)", tunnel, link);
}

void add_pod(Rules& rules, std::string_view agent, const Attachment& pod,
             std::span<const Attachment> pods) {
  const protocol::PodAddress& address = pod.address;
  const std::string link = link_name(agent, address.slot);
  add_rule(rules.sources, R"(iifname "{}" ip saddr {} accept)", link, address.ip);
  add_rule(rules.flows, R"(iifname "{}" ct count over {} drop)", link, kMostFlows);
  if (!pod.may_send_mail)
    add_rule(rules.ranges, R"(iifname "{}" tcp dport {{ 25, 465, 587 }} goto refuse)", link);
  if (const auto& mbit = pod.links.internet_mbit) {
    add_rule(rules.limits, R"(iifname "{}" oifname != "sublet*" {} drop)", link, match_over(*mbit));
    add_rule(rules.limits, R"(oifname "{}" iifname != "sublet*" {} drop)", link, match_over(*mbit));
  }
  if (pod.links.public_address) {
    add_public_address(rules, link, pod);
  } else {
    add_rule(rules.masquerades, "ip saddr {} masquerade", address.ip);
  }
  for (const auto& [port, host_port] : address.ports)
    add_rule(rules.ports, "meta nfproto ipv4 tcp dport {} dnat ip to {}:{}", host_port, address.ip,
             port);
  add_members(rules, agent, pod);
  // On a private network, its security groups have the only word on who reaches a pod.
  for (const Attachment& other : pods) {
    if (other.org == pod.org && !other.links.network)
      add_rule(rules.neighbours, R"(iifname "{}" oifname "{}" accept)", link,
               link_name(agent, other.address.slot));
  }
}

// The tunnels' port takes packets only from nodes that have the other end of one.
void add_tunnel_ends(Rules& rules, std::span<const Attachment> pods) {
  std::vector<IpRange> nodes;
  for (const Attachment& pod : pods) {
    for (const protocol::Peer& member : pod.members) nodes.push_back(member.node_address);
    if (!pod.links.network) continue;
    for (const protocol::Peer& member : pod.links.network->members)
      nodes.push_back(member.node_address);
  }
  if (!nodes.empty())
    add_rule(rules.tunnel_ends, "udp dport {} ip saddr != {} drop", kTunnelPort, set_of(nodes));
}

// The management paths are closed before anything is allowed, and the fabric and storage after.
void add_destinations(Rules& rules, const Settings& settings, std::string_view uplink) {
  const auto close = [&](const PathSettings& path, std::string& by_range, std::string& by_link) {
    for (const IpRange& range : path.ranges) {
      if (range.is_v4()) add_rule(by_range, "ip daddr {} goto refuse", range);
    }
    for (const std::string& link : path.links) {
      if (link != uplink && std::ranges::count(settings.paths.tenant.links, link) == 0)
        add_rule(by_link, R"(oifname "{}" goto refuse)", link);
    }
  };
  for (const PathSettings* path : {&settings.paths.management, &settings.paths.out_of_band})
    close(*path, rules.closed_ranges, rules.closed_links);
  for (const IpRange& range : settings.network.deny)
    add_rule(rules.ranges, "ip daddr {} goto refuse", range);
  for (const IpRange& range : settings.network.allow) {
    add_rule(rules.ranges, "ip daddr {} accept", range);
    // A range that merely includes the node's address does not open the node.
    if (range.size() == 1) add_rule(rules.allowed_hosts, "ip daddr {} accept", range);
  }
  for (const PathSettings* path : {&settings.paths.gpu, &settings.paths.storage})
    close(*path, rules.ranges, rules.ranges);
  for (const IpRange& range : unroutable_ranges()) {
    if (range.is_v4()) add_rule(rules.ranges, "ip daddr {} goto refuse", range);
  }
}

}  // namespace

std::string tunnel_name(std::string_view agent) { return fmt::format("{}-x", agent); }

std::string link_name(std::string_view agent, int slot) {
  return fmt::format("{}-{}", agent, slot);
}

std::string ruleset(std::string_view agent, const Settings& settings, std::string_view uplink,
                    std::span<const IpRange> resolvers, std::span<const Attachment> pods) {
  Rules rules;
  // Masqueraded, a pod's packet to that port would pass for its node's.
  add_rule(rules.closed_links, "udp dport {} goto refuse", kTunnelPort);
  for (const Attachment& pod : pods) add_pod(rules, agent, pod, pods);
  add_tunnel_ends(rules, pods);
  for (const IpRange& resolver : resolvers)
    add_rule(rules.resolvers, "ip daddr {} meta l4proto {{ tcp, udp }} th dport 53 accept",
             resolver);
  add_destinations(rules, settings, uplink);
  return fmt::format(
      fmt::runtime(kTable), fmt::arg("table", agent), fmt::arg("sources", rules.sources),
      fmt::arg("tunnel_port", kTunnelPort), fmt::arg("flows", rules.flows),
      fmt::arg("limits", rules.limits), fmt::arg("public_gates", rules.public_gates),
      fmt::arg("neighbours", rules.neighbours), fmt::arg("closed_ranges", rules.closed_ranges),
      fmt::arg("closed_links", rules.closed_links), fmt::arg("resolvers", rules.resolvers),
      fmt::arg("ranges", rules.ranges), fmt::arg("tunnel_ends", rules.tunnel_ends),
      fmt::arg("allowed_hosts", rules.allowed_hosts),
      fmt::arg("public_addresses", rules.public_addresses), fmt::arg("ports", rules.ports),
      fmt::arg("masquerades", rules.masquerades));
}

}  // namespace sublet::agent
