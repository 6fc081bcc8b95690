#include "agent/networks/private_rules.hpp"

#include "agent/networks/scripts.hpp"

namespace sublet::agent {
namespace {

constexpr std::string_view kNetworkTables = R"(table bridge network
delete table bridge network
table inet network
delete table inet network
table bridge network {{
  chain sources {{
    type filter hook prerouting priority -300
    iifname != "{trunk}" accept
    ether type ip ip saddr {members} accept
    ether type arp arp saddr ip {members} accept
    drop
  }}
}}
table inet network {{
  chain to_namespace {{
    type filter hook input priority 0; policy drop
    meta nfproto ipv4 meta l4proto {{ tcp, udp }} th dport 53 accept
  }}
}}
)";

// Connections are followed in the ip family, by way of br_netfilter, since some kernels cannot do
// it in the bridge family. That sees addresses and not ports, so `to_pod` ties the two together.
constexpr std::string_view kPortTables = R"(table bridge {port} {{
  chain from_pod {{
    type filter hook prerouting priority -300
    iifname != "{port}" accept
    ether saddr != {hardware} drop
{limit}    ether type ip ip saddr {address} accept
    ether type arp arp saddr ip {address} arp saddr ether {hardware} accept
    drop
  }}
  chain to_pod {{
    type filter hook forward priority -200
    oifname != "{port}" accept
    ether type arp accept
    ether type ip ip daddr {address} accept
    drop
  }}
}}
table ip {port} {{
  chain groups {{
    type filter hook forward priority 0
    ip daddr != {address} accept
    ct state established,related accept
    ct state invalid drop
{admits}    drop
  }}
}}
)";

}  // namespace

std::string network_rules(const protocol::NetworkOrder& network) {
  std::vector members{network.address};
  for (const protocol::Peer& member : network.members) members.push_back(member.ip);
  return fmt::format(fmt::runtime(kNetworkTables), fmt::arg("trunk", kTrunk),
                     fmt::arg("members", set_of(members)));
}

std::string port_rules(int slot, const protocol::PodLinks& links) {
  const protocol::NetworkOrder& network = *links.network;
  std::string admits;
  for (const protocol::Admission& rule : network.admits)
    admits += fmt::format("    {} accept\n", match_for(rule));
  const std::string limit =
      links.private_mbit ? fmt::format("    {} drop\n", match_over(*links.private_mbit)) : "";
  return without_port_rules(slot) +
         fmt::format(fmt::runtime(kPortTables), fmt::arg("port", port_name(slot)),
                     fmt::arg("address", network.address.text()),
                     fmt::arg("hardware", hardware_address(network.address)),
                     fmt::arg("limit", limit), fmt::arg("admits", admits));
}

std::string without_port_rules(int slot) {
  return fmt::format(
      "table bridge {0}\ndelete table bridge {0}\ntable ip {0}\ndelete table ip {0}\n",
      port_name(slot));
}

}  // namespace sublet::agent
