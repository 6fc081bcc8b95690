// What keeps a node's GPUs from being sold, apart from claims. Each change needs the node's lock.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

SUBLET_ENUM(HoldKind, pin, spare, queue, maintenance, check, repair, rail, drift, reboot)

// Whether `control/repair` keeps it.
constexpr bool is_for_repair(HoldKind kind) { return kind >= HoldKind::check; }

// A `pin` is a GPU, or a share of one, for a lease that has yet to claim it. A `spare` is a GPU of
// the headroom. `queue` keeps the whole node for a waiting lease, and `maintenance` is a window.
// A GPU has a `check` for a routine validation. `repair` is on a GPU, or with none on the node.
// With `rail` the node is not sold whole, with `drift` nothing is handed over, and `reboot` gives
// notice.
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
  std::string note;             // A spare's pool, or else the reason.
};
SUBLET_RECORD(Hold, id, kind, node, begins_at, ends_at, gpu, lease, evicts, note)

// The `note` of the window with no end by which a supplier takes its node back.
constexpr std::string_view kListingEnds = "Its supplier is taking it off the market";

// Leaves out windows that are over.
Result<std::vector<Hold>> holds_on(Tx& tx, const NodeId& node);
Result<Hold> add_hold(Tx& tx, Hold hold);
Result<> drop_hold(Tx& tx, const HoldId& id);
Result<> drop_queue_holds(Tx& tx, const NodeId& node);
// The maintenance windows with no end, but for a supplier's. Returns whether it had any.
Result<bool> drop_drains(Tx& tx, const NodeId& node);
// Returns the nodes that it had any on.
Result<std::set<NodeId>> drop_holds_of(Tx& tx, const LeaseId& lease);

Result<int64_t> reservations_at_risk(Tx& tx);
Result<bool> is_in_maintenance(Tx& tx, const NodeId& node);
// Whether a GPU that it has claimed is off sale for a fault.
Result<bool> awaits_repair(Tx& tx, const Lease& lease);
// The other leases' pins on the GPUs that it has claimed, earliest first.
Result<std::vector<Hold>> pins_over(Tx& tx, const Lease& lease);

}  // namespace sublet::control::leases
