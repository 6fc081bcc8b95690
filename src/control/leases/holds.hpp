// What keeps a node's GPUs from being sold, apart from claims. Each change needs the node's lock.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

SUBLET_ENUM(HoldKind, pin, spare, queue, maintenance)

// A `pin` is a GPU, or a share of one, for a lease that has yet to claim it. A `spare` is a GPU of
// the headroom. `queue` keeps the whole node for a waiting lease, and `maintenance` is a window.
struct Hold {
  static constexpr std::string_view kTable = "holds";

  bool covers(Time time) const { return begins_at <= time && time < ends_at.value_or(Time::max()); }

  HoldId id;
  HoldKind kind{};
  NodeId node;
  Time begins_at;
  std::optional<Time> ends_at;  // A pin's includes turnaround.
  std::optional<std::string> gpu;
  std::optional<LeaseId> lease;
  std::vector<LeaseId> evicts;  // Those that make way for a share. A whole GPU's pin evicts all.
  std::string note;             // A window's reason, or a spare's pool.
};
SUBLET_RECORD(Hold, id, kind, node, begins_at, ends_at, gpu, lease, evicts, note)

// Leaves out windows that are over.
Result<std::vector<Hold>> holds_on(Tx& tx, const NodeId& node);
Result<Hold> add_hold(Tx& tx, Hold hold);
Result<> drop_hold(Tx& tx, const HoldId& id);
// Returns the nodes that it had any on.
Result<std::set<NodeId>> drop_holds_of(Tx& tx, const LeaseId& lease);

Result<int64_t> reservations_at_risk(Tx& tx);
Result<bool> is_in_maintenance(Tx& tx, const NodeId& node);
// The other leases' pins on the GPUs that it has claimed, earliest first.
Result<std::vector<Hold>> pins_over(Tx& tx, const Lease& lease);

}  // namespace sublet::control::leases
