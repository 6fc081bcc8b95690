#include "agent/networks/tunnel.hpp"

#include <net/if.h>

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

// Each end works out the other's from its node's address, so nothing is ever broadcast.
std::string hardware_address(const IpRange& node) {
  std::string address = "02:53";
  const std::string dotted = node.text();
  for (const std::string_view byte : text::split(dotted, '.'))
    address += fmt::format(":{:02x}", text::to_integer(byte).value_or(0));
  return address;
}

}  // namespace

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
  if (!own) {
    if (exists) TRY(host::run({"ip", "link", "delete", link}));
    return {};
  }
  std::string routes, ends, stale;
  if (!exists) {
    routes =
        fmt::format("link add {0} address {1} mtu {2} type vxlan id {3} dstport {3} nolearning\n",
                    link, hardware_address(*own), mtu, kTunnelPort);
    if (host::exists("/proc/sys/net/ipv6"))
      routes += fmt::format("link set {} addrgenmode none\n", link);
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
  TRY(host::run({.arguments = {"ip", "-batch", "-"}, .input = routes}));
  TRY(host::run({.arguments = {"bridge", "-batch", "-"}, .input = ends}));
  return {};
}

}  // namespace sublet::agent
