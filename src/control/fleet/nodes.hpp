// The nodes of the fleet, and whether each may be sold.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/fleet.hpp"
#include "store/paging.hpp"

namespace sublet::control::fleet {

struct Node {
  static constexpr std::string_view kTable = "nodes";
  static constexpr std::string_view kRevoked = "revoked ";  // Put before the digest of its key.
  bool is_healthy() const { return online && problems.empty(); }
  bool is_out_of_reach() const { return supplier && !reachable_since; }
  // A metal node has none.
  bool has_agent() const { return !key_digest.empty(); }
  bool is_revoked() const { return key_digest.starts_with(kRevoked); }
  bool has(protocol::Feature feature) const {
    return std::ranges::count(host.features, feature) > 0;
  }
  // Where other nodes reach it.
  IpRange peer_address() const {
    return host.peer_address.value_or(IpRange::parse(seen_from).value_or(IpRange()));
  }
  protocol::Location location() const { return {region, block, switches, nvlink_domain}; }

  NodeId id;
  std::string name;
  int64_t ordinal =
      0;  // Picks its block of pod addresses. Negative for a supplier's, which share one.
  std::string key_digest;
  std::string seen_from;
  protocol::HostFacts host;
  std::vector<std::string> problems;
  bool online = false;
  bool cordoned = false;
  bool removed = false;
  int64_t generation = 1;  // Of its desired state.
  int64_t sequence = 0;    // Of its last report.
  Time last_seen_at;
  std::string region = "default";
  std::optional<std::string> block;
  std::vector<std::string> switches;
  std::optional<std::string> nvlink_domain;
  std::optional<OrgId> supplier;
  bool relayed = false;                 // Its supplier says that it is behind NAT.
  std::optional<Time> reachable_since;  // A supplier's, by the server's own probes.
  int64_t reliability = 902'500;        // In millionths.
};
SUBLET_RECORD(Node, id, name, ordinal, key_digest, seen_from, host, problems, online, cordoned,
              removed, generation, sequence, last_seen_at, region, block, switches, nvlink_domain,
              supplier, relayed, reachable_since, reliability)

// By id or name, among those that have not been removed.
Result<Node> node(Tx& tx, std::string_view reference);
// Takes the lock that guards the node, its GPUs and its claims. Also finds a removed node.
Result<Node> lock(Tx& tx, const NodeId& id);
// The operator's own.
Result<std::vector<Node>> all_nodes(Tx& tx);
Result<store::PageOf<Node>> nodes(Tx& tx, const std::optional<std::string>& search,
                                  const store::PageRequest& page);
// The one that is asked for, or else the only one that there is.
Result<std::string> region_for(Tx& tx, const std::optional<std::string>& asked);
Result<std::vector<NodeId>> nodes_silent_since(Tx& tx, Time since);

// These need the node's lock.
Result<> set_cordoned(Tx& tx, Node& node, bool cordoned);
Result<> set_reliability(Tx& tx, Node& node, int64_t millionths);
// Empty while customers cannot reach it.
Result<> set_reachable_since(Tx& tx, Node& node, std::optional<Time> since);
Result<> set_site(Tx& tx, Node& node, const std::string& region, bool relayed);
Result<> set_region(Tx& tx, Node& node, const std::string& region);
Result<> locate(Tx& tx, Node& node, const protocol::NodeChange& change);
Result<> mark_silent(Tx& tx, const NodeId& id);
Result<> remove(Tx& tx, const NodeId& id);
// Forgets its agent, and all that was reported of it.
Result<> disown_agent(Tx& tx, const NodeId& id);

// Starts a new generation of the node's desired state, and wakes its agent.
Result<> desired_changed(Tx& tx, const NodeId& id);
Result<> all_desired_changed(Tx& tx);
std::string topic_of(const NodeId& id);

std::vector<std::string> off_sale_reasons(const Node& node, const Policy& policy);
// Where tenants connect: the relay for a node behind NAT; or as configured; or else the address
// that the node reports from.
std::string ssh_address(const Node& node, const Policy& policy);
PortRange port_range(const Node& node, const Policy& policy);

}  // namespace sublet::control::fleet
