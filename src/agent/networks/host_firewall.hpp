// Finds a firewall of the host's own that would drop pods' packets whatever our table says.
#pragma once

#include <optional>
#include <string>

namespace sublet::agent {

struct HostFirewall {
  // In the calling thread's namespace.
  static HostFirewall read();

  std::string nftables;         // `nft list ruleset`
  std::string legacy_iptables;  // `iptables-legacy -S`
};

struct Blocker {
  std::string name;
  std::string remedy;
};

// A forward chain that drops by default blocks pods unless its table has a rule for our links.
std::optional<Blocker> find_blocker(const HostFirewall& firewall);

}  // namespace sublet::agent
