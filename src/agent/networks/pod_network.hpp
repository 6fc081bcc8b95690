// Connects pods: one routed link each, and the firewall table. Safe from any thread.
#pragma once

#include <map>
#include <mutex>

#include "agent/layout.hpp"
#include "agent/networks/egress_meter.hpp"
#include "agent/networks/firewall.hpp"

namespace sublet::agent {

class PodNetwork {
 public:
  PodNetwork(const Layout& layout, const Settings& settings);

  const std::vector<IpRange>& resolvers() const { return resolvers_; }

  // Notes a pod that was already connected when the agent started.
  void adopt(const LeaseId& lease, const Attachment& attachment);
  // Puts the pod's rules in place. Comes before `connect`.
  Result<> admit(const LeaseId& lease, const Attachment& attachment);
  // Gives the network namespace of that process its link, in place of any it had.
  Result<> connect(const Attachment& attachment, pid_t process);
  // Removes the pod's link, rules and tracked connections.
  Result<> disconnect(const LeaseId& lease);
  // Follows a change in what a connected pod may send and receive, and in its public address.
  Result<> update(const LeaseId& lease, const Attachment& attachment);
  bool is_connected(const LeaseId& lease);

  // Fails if pods cannot reach the outside. Puts the table back if something has removed it.
  Result<> check();
  // Whether an SSH server greets a connection to the port on the node.
  bool answers_ssh(int host_port) const;
  // Where other nodes reach this one.
  std::optional<IpRange> peer_address();
  int uplink_mtu();
  // The largest packet that a tunnel to another node can carry.
  int tunnel_mtu();
  std::vector<IpRange> public_addresses();
  std::vector<protocol::EgressReading> egress();
  void acknowledge(std::span<const protocol::EgressReading> sent);
  // And the tunnel and the meter.
  Result<> remove_table() const;

 private:
  Result<> apply();
  Result<> answer_for(const Attachment& attachment);
  std::string uplink();
  std::string peer_link();
  std::vector<Attachment> attachments() const;

  const Layout& layout_;
  const Settings& node_settings_;
  const NetworkSettings& settings_;
  std::vector<IpRange> resolvers_;
  std::mutex uplink_mutex_;
  std::mutex mutex_;
  EgressMeter meter_;
  std::map<LeaseId, Attachment> pods_;
  bool applied_ = false;
};

}  // namespace sublet::agent
