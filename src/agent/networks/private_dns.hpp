// A private network's DNS server on one node: dnsmasq, which outlives the agent. It knows the
// members' names and refuses all others, so a resolver goes on to its next server for those.
#pragma once

#include "host/files.hpp"
#include "protocol/link_orders.hpp"

namespace sublet::agent {

inline IpRange dns_address(const protocol::NetworkOrder& network) { return network.range.at(1); }

// In the network's namespace, with its files in `folder`. Starts the server if it is not running.
Result<> serve_names(const host::Path& folder, const protocol::NetworkOrder& network);
bool is_serving_names(const host::Path& folder);
void stop_serving_names(const host::Path& folder);

}  // namespace sublet::agent
