// Reads the host's own network set-up, in the calling thread's namespace. Changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/settings.hpp"
#include "host/files.hpp"

namespace sublet::agent {

struct LinkState {
  bool up = false;
  bool has_carrier = false;
  int mtu = 1500;
  std::optional<IpRange> address;
};

// A link that does not exist is down.
LinkState link_state(const std::string& name);
// The link of the IPv4 default route; empty if there is none.
std::string default_route_link();
bool is_forwarding();

// Whether an SSH server greets a connection, from the thread's network namespace.
bool greets_with_ssh(const std::string& address, int port);

// As configured, or else the host's own, leaving out any on loopback, which a pod cannot reach.
// Behind systemd-resolved those are the servers that it forwards to.
std::vector<IpRange> resolvers_for_pods(const NetworkSettings& settings,
                                        const host::Path& root = "/");

}  // namespace sublet::agent
