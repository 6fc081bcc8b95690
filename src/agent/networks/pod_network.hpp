// Connects pods: one routed link each, and the firewall table. Safe from any thread.
#pragma once

#include <map>
#include <mutex>

#include "agent/layout.hpp"
#include "agent/networks/firewall.hpp"

namespace sublet::agent {

class PodNetwork {
 public:
  PodNetwork(const Layout& layout, const NetworkSettings& settings);

  const std::vector<IpRange>& resolvers() const { return resolvers_; }

  // Notes a pod that was already connected when the agent started.
  void adopt(const LeaseId& lease, const Attachment& attachment);
  // Puts the pod's rules in place. Comes before `connect`.
  Result<> admit(const LeaseId& lease, const Attachment& attachment);
  // Gives the network namespace of that process its link, in place of any it had.
  Result<> connect(const Attachment& attachment, pid_t process);
  // Removes the pod's link, rules and tracked connections.
  Result<> disconnect(const LeaseId& lease);
  Result<> permit_mail(const LeaseId& lease, bool permitted);
  bool is_connected(const LeaseId& lease);

  // Fails if pods cannot reach the outside. Puts the table back if something has removed it.
  Result<> check();
  // Whether an SSH server greets a connection to the port on the node.
  bool answers_ssh(int host_port) const;
  // Where other nodes reach this one.
  std::optional<IpRange> peer_address();
  // And the tunnel.
  Result<> remove_table() const;

 private:
  Result<> apply();
  Result<> delete_link(int slot) const;
  std::string uplink();
  std::string peer_link();
  std::vector<Attachment> attachments() const;

  const Layout& layout_;
  const NetworkSettings& settings_;
  std::vector<IpRange> resolvers_;
  std::mutex mutex_;
  std::map<LeaseId, Attachment> pods_;
  bool applied_ = false;
};

}  // namespace sublet::agent
