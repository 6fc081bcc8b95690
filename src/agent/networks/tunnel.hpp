// The node's one VXLAN link, which carries packets between the members of multi-node leases. It
// exists only while the node has such a member. The firewall decides who may use it.
#pragma once

#include "agent/networks/firewall.hpp"

namespace sublet::agent {

constexpr int kTunnelOverhead = 50;

// Makes the link and its routes what the pods need, in the thread's network namespace. `before` is
// the members of a pod that has gone.
Result<> lay_tunnel(std::string_view agent, int mtu, std::span<const Attachment> pods,
                    std::span<const protocol::Peer> before = {});

}  // namespace sublet::agent
