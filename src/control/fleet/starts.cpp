#include "control/fleet/starts.hpp"

#include "base/calendar.hpp"

namespace sublet::control::fleet {

Result<> record_start(Tx& tx, const NodeId& node, const OrgId& buyer, StartOutcome outcome) {
  const int64_t added =
      TRY(tx.execute("INSERT INTO node_starts (node, day, org, outcome) VALUES (?, ?, ?, ?) ON "
                     "CONFLICT DO NOTHING",
                     node, start_of_day(tx.now()), buyer, outcome));
  return added > 0 ? rate_by(tx, node, tx.now()) : Result<>();
}

Result<planning::TrackRecord> starts_on(Tx& tx, const NodeId& node) {
  const auto all =
      TRY(tx.select<StartOutcome>("SELECT outcome FROM node_starts WHERE node = ? AND day > ?",
                                  node, tx.now() - planning::kRecordLength));
  return planning::TrackRecord{
      .starts = std::ranges::count(all, StartOutcome::delivered),
      .failed_starts = std::ranges::count(all, StartOutcome::failed),
      .dead_on_arrival = std::ranges::count(all, StartOutcome::dead_on_arrival)};
}

Result<> rate_by(Tx& tx, const NodeId& node, Time when) {
  TRY(tx.execute("UPDATE nodes SET rate_at = ? WHERE id = ?", when, node));
  return {};
}

Result<> forget_old_starts(Tx& tx) {
  TRY(tx.execute("DELETE FROM node_starts WHERE day < ?", tx.now() - planning::kRecordLength));
  return {};
}

}  // namespace sublet::control::fleet
