#include "control/leases/holds.hpp"

namespace sublet::control::leases {

Result<std::vector<Hold>> holds_on(Tx& tx, const NodeId& node) {
  std::vector<Hold> holds = TRY(tx.all<Hold>("WHERE node = ?", node));
  std::erase_if(holds, [&](const Hold& hold) {
    return hold.kind == HoldKind::maintenance && hold.ends_at && *hold.ends_at <= tx.now();
  });
  std::ranges::sort(holds, {}, [](const Hold& hold) { return std::tie(hold.begins_at, hold.id); });
  return holds;
}

Result<Hold> add_hold(Tx& tx, Hold hold) {
  hold.id = tx.new_id<HoldId>();
  TRY(tx.insert(hold));
  return hold;
}

Result<> drop_hold(Tx& tx, const HoldId& id) {
  TRY(tx.execute("DELETE FROM holds WHERE id = ?", id));
  return {};
}

Result<> drop_queue_holds(Tx& tx, const NodeId& node) {
  TRY(tx.execute("DELETE FROM holds WHERE node = ? AND kind = 'queue'", node));
  return {};
}

Result<bool> drop_drains(Tx& tx, const NodeId& node) {
  return TRY(tx.execute("DELETE FROM holds WHERE node = ? AND kind = 'maintenance' AND ends_at IS "
                        "NULL AND note <> ?",
                        node, kListingEnds)) > 0;
}

Result<std::set<NodeId>> drop_holds_of(Tx& tx, const LeaseId& lease) {
  const auto nodes = TRY(tx.select<NodeId>("SELECT node FROM holds WHERE lease = ?", lease));
  if (!nodes.empty()) TRY(tx.execute("DELETE FROM holds WHERE lease = ?", lease));
  return std::set(nodes.begin(), nodes.end());
}

Result<int64_t> reservations_at_risk(Tx& tx) {
  const auto bookings =
      TRY(tx.select<std::optional<Booking>>("SELECT booking FROM leases WHERE rank = 0 AND id IN "
                                            "(SELECT lease FROM holds WHERE kind = 'pin')"));
  return std::ranges::count_if(bookings,
                               [](const auto& booking) { return booking && booking->risk; });
}

Result<bool> is_in_maintenance(Tx& tx, const NodeId& node) {
  return std::ranges::any_of(TRY(holds_on(tx, node)), [&](const Hold& hold) {
    return hold.kind == HoldKind::maintenance && hold.covers(tx.now());
  });
}

Result<bool> awaits_repair(Tx& tx, const Lease& lease) {
  return TRY(tx.value<int64_t>(
             "SELECT COUNT(*) FROM holds WHERE node = ? AND kind = 'repair' AND gpu IN (SELECT gpu "
             "FROM claims WHERE lease = ? AND quarantined = 0)",
             lease.node, lease.id)) > 0;
}

Result<std::vector<Hold>> pins_over(Tx& tx, const Lease& lease) {
  return tx.all<Hold>(
      "WHERE node = ? AND lease <> ? AND gpu IN (SELECT gpu FROM claims WHERE lease = ?) ORDER BY "
      "begins_at",
      lease.node, lease.id, lease.id);
}

}  // namespace sublet::control::leases
