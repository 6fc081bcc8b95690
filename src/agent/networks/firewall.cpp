#include "agent/networks/firewall.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

// Each chain first lets go of packets that have nothing to do with this agent's links. The
// priorities are those of raw, filter (just ahead of the host's own), dstnat and srcnat.
constexpr std::string_view kTable = R"(table inet {table}
delete table inet {table}
table inet {table} {{
  chain sources {{
    type filter hook prerouting priority -300
    iifname != "{table}-*" accept
    ip daddr 127.0.0.0/8 drop
{sources}    drop
  }}
  chain to_node {{
    type filter hook input priority -10
{tunnel_ends}    iifname != "{table}-*" accept
    ct state established,related accept
{resolvers}{allowed_hosts}    goto refuse
  }}
  chain through_node {{
    type filter hook forward priority -10
    iifname != "{table}-*" oifname != "{table}-*" accept
    ct state established,related accept
    ct state invalid drop
{neighbours}    iifname "sublet*" oifname "sublet*" goto refuse
    oifname "{table}-*" ct status dnat accept
    oifname "{table}-*" drop
{resolvers}{ranges}  }}
  chain refuse {{
    meta l4proto tcp reject with tcp reset
    reject
  }}
  chain published {{
{ports}  }}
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

template <class... Args>
void add_rule(std::string& rules, fmt::format_string<Args...> rule, Args&&... args) {
  rules += "    " + fmt::format(rule, std::forward<Args>(args)...) + "\n";
}

}  // namespace

std::string tunnel_name(std::string_view agent) { return fmt::format("{}-x", agent); }

std::string link_name(std::string_view agent, int slot) {
  return fmt::format("{}-{}", agent, slot);
}

std::string ruleset(std::string_view agent, const NetworkSettings& settings,
                    std::span<const IpRange> resolvers, std::span<const Attachment> pods) {
  std::string sources, neighbours, ports, masquerades, ranges;
  std::set<std::string> peer_nodes;
  // Masqueraded, a pod's packet to that port would pass for its node's.
  add_rule(ranges, "udp dport {} goto refuse", kTunnelPort);
  for (const auto& [org, address, may_send_mail, members] : pods) {
    const std::string link = link_name(agent, address.slot);
    add_rule(sources, R"(iifname "{}" ip saddr {} accept)", link, address.ip);
    if (!may_send_mail)
      add_rule(ranges, R"(iifname "{}" tcp dport {{ 25, 465, 587 }} goto refuse)", link);
    add_rule(masquerades, "ip saddr {} masquerade", address.ip);
    for (const auto& [port, host_port] : address.ports) {
      add_rule(ports, "meta nfproto ipv4 tcp dport {} dnat ip to {}:{}", host_port, address.ip,
               port);
    }
    std::vector<std::string> peers;
    for (const protocol::Peer& member : members) {
      if (member.ip == address.ip) continue;
      peers.push_back(member.ip.text());
      peer_nodes.insert(member.node_address.text());
    }
    if (!peers.empty()) {
      const std::string tunnel = tunnel_name(agent), all = text::join(peers, ", ");
      add_rule(sources, R"(iifname "{}" ip saddr {{ {} }} ip daddr {} accept)", tunnel, all,
               address.ip);
      add_rule(neighbours, R"(iifname "{}" oifname "{}" ip daddr {{ {} }} accept)", link, tunnel,
               all);
      add_rule(neighbours, R"(iifname "{}" oifname "{}" accept)", tunnel, link);
    }
    for (const Attachment& other : pods) {
      if (other.org != org) continue;
      add_rule(neighbours, R"(iifname "{}" oifname "{}" accept)", link,
               link_name(agent, other.address.slot));
    }
  }
  std::string dns, allowed_hosts, tunnel_ends;
  if (!peer_nodes.empty()) {
    add_rule(tunnel_ends, "udp dport {} ip saddr != {{ {} }} drop", kTunnelPort,
             text::join(std::vector(peer_nodes.begin(), peer_nodes.end()), ", "));
  }
  for (const IpRange& resolver : resolvers) {
    add_rule(dns, "ip daddr {} meta l4proto {{ tcp, udp }} th dport 53 accept", resolver);
  }
  for (const IpRange& range : settings.deny) add_rule(ranges, "ip daddr {} goto refuse", range);
  for (const IpRange& range : settings.allow) {
    add_rule(ranges, "ip daddr {} accept", range);
    // A range that merely includes the node's address does not open the node.
    if (range.size() == 1) add_rule(allowed_hosts, "ip daddr {} accept", range);
  }
  for (const IpRange& range : unroutable_ranges()) {
    if (range.is_v4()) add_rule(ranges, "ip daddr {} goto refuse", range);
  }
  return fmt::format(fmt::runtime(kTable), fmt::arg("table", agent), fmt::arg("sources", sources),
                     fmt::arg("resolvers", dns), fmt::arg("allowed_hosts", allowed_hosts),
                     fmt::arg("neighbours", neighbours), fmt::arg("ranges", ranges),
                     fmt::arg("tunnel_ends", tunnel_ends), fmt::arg("ports", ports),
                     fmt::arg("masquerades", masquerades));
}

}  // namespace sublet::agent
