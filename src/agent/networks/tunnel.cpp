#include "agent/networks/tunnel.hpp"

#include <net/if.h>

#include "agent/networks/scripts.hpp"
#include "host/process.hpp"

namespace sublet::agent {

Result<> lay_tunnel(std::string_view agent, int mtu, std::span<const Attachment> pods,
                    std::span<const protocol::Peer> before) {
  const std::string link = tunnel_name(agent);
  const bool exists = if_nametoindex(link.c_str()) != 0;
  std::optional<IpRange> own;
  std::map<IpRange, IpRange> nodes_of_peers;
  for (const Attachment& pod : pods) {
    for (const protocol::Peer& member : pod.members)
      (member.ip == pod.address.ip ? own.emplace() : nodes_of_peers[member.ip]) =
          member.node_address;
  }
  if (!own) return delete_link(link);
  std::string routes, ends, stale;
  if (!exists) {
    routes =
        fmt::format("link add {0} address {1} mtu {2} type vxlan id {3} dstport {3} nolearning\n",
                    link, hardware_address(*own), mtu, kTunnelPort);
    routes += without_ipv6(link);
  }
  routes += fmt::format("link set {} up\n", link);
  for (const auto& [peer, node] : nodes_of_peers) {
    routes += fmt::format(
        "route replace {0}/32 dev {1}\nneighbour replace {0} lladdr {2} dev {1} nud permanent\n",
        peer, link, hardware_address(node));
    ends += fmt::format("fdb replace {} dev {} dst {} self permanent\n", hardware_address(node),
                        link, node);
  }
  for (const protocol::Peer& member : before) {
    if (!nodes_of_peers.contains(member.ip))
      stale += fmt::format("route delete {0}/32 dev {1}\nneighbour delete {0} dev {1}\n", member.ip,
                           link);
  }
  // Some of these were never there.
  if (!stale.empty())
    TRY(host::execute({.arguments = {"ip", "-force", "-batch", "-"}, .input = stale}));
  TRY(run_ip(routes));
  return run_bridge(ends);
}

}  // namespace sublet::agent
