// The agent's one nftables table, as a pure function of its pods and settings.
#pragma once

#include <span>
#include <string>

#include "agent/settings.hpp"
#include "protocol/node_link.hpp"

namespace sublet::agent {

struct Attachment {
  OrgId org;
  protocol::PodAddress address;
  bool may_send_mail = false;
  std::vector<protocol::Peer> members;  // Of its multi-node lease, itself included.
  protocol::PodLinks links;
};

// The address on the node's end of every pod's link.
constexpr std::string_view kGateway = "169.254.1.1";

using protocol::kTunnelPort;

std::string tunnel_name(std::string_view agent);
std::string link_name(std::string_view agent, int slot);
// A script for `nft -f` that replaces the table in one step.
std::string ruleset(std::string_view agent, const Settings& settings, std::string_view uplink,
                    std::span<const IpRange> resolvers, std::span<const Attachment> pods);

}  // namespace sublet::agent
