// Runs the tools that set networks up, in the calling thread's namespace, and writes their rules.
#pragma once

#include "protocol/link_orders.hpp"

namespace sublet::agent {

// Each takes a command a line. nft applies all of them or none.
Result<> run_nft(std::string script);
Result<> run_ip(std::string script);
Result<> run_bridge(std::string script);
// Does nothing if there is no such link.
Result<> delete_link(const std::string& name);
// Or the address's next holder would get the packets of old flows. `sides` are conntrack's options.
Result<> forget_flows(const IpRange& address, std::initializer_list<const char*> sides);
// The command for `run_ip` that keeps a link from giving itself an IPv6 address.
std::string without_ipv6(std::string_view link);

// It follows from an address, so each end of a tunnel can work out the other's.
std::string hardware_address(const IpRange& address);
// "{ a, b }"
std::string set_of(std::span<const IpRange> ranges);
// What a packet must match to be let in by the rule.
std::string match_for(const protocol::Admission& rule);
// What a packet matches if it is over that many megabits a second.
std::string match_over(int64_t mbit);

}  // namespace sublet::agent
