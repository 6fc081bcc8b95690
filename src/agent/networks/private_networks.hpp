// Tenants' private networks on this node. Safe from any thread.
//
// Each has a network namespace of its own, with a bridge, a VXLAN link and a DNS server, for as
// long as a pod here is on it. So ranges can overlap, and the node has no address on any of them.
#pragma once

#include <mutex>

#include "agent/layout.hpp"
#include "agent/networks/firewall.hpp"

namespace sublet::agent {

class PrivateNetworks {
 public:
  PrivateNetworks(const Layout& layout, const NetworkSettings& settings)
      : layout_(layout), settings_(settings) {}

  // What the node lacks for them, if anything.
  static std::optional<std::string> obstacle();

  // Each of these does nothing for a pod that is on no network. `connect` gives the namespace of
  // that process its eth1, with the rules in place first.
  Result<> connect(const Attachment& pod, pid_t process, int mtu);
  // Follows a change of members or rules.
  Result<> update(const Attachment& pod);
  Result<> disconnect(const Attachment& pod);
  bool is_connected(const Attachment& pod) const;
  Result<> remove_all();

 private:
  host::Path folder_of(const NetworkId& network) const {
    return layout_.run() / "networks" / network.text();
  }
  Result<> open(const protocol::NetworkOrder& network, int mtu) const;
  Result<> apply(const Attachment& pod);
  static Result<> close(const host::Path& folder);

  const Layout& layout_;
  const NetworkSettings& settings_;
  std::mutex mutex_;
  std::map<int, protocol::PodLinks> applied_;  // By slot.
};

}  // namespace sublet::agent
