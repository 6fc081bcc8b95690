// The rules in a private network's namespace, as scripts that each replace their own tables.
#pragma once

#include "protocol/link_orders.hpp"

namespace sublet::agent {

// The links there: the bridge, its way to other nodes, and a pod's.
constexpr const char* kBridge = "switch";
constexpr const char* kTrunk = "trunk";
inline std::string port_name(int slot) { return fmt::format("pod{}", slot); }

// Lets only members in from other nodes, and lets nothing reach the namespace itself but DNS.
std::string network_rules(const protocol::NetworkOrder& network);
// Holds a pod to its own addresses and its bandwidth, and applies its security groups.
std::string port_rules(int slot, const protocol::PodLinks& links);
std::string without_port_rules(int slot);

}  // namespace sublet::agent
