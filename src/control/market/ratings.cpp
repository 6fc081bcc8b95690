#include "control/market/ratings.hpp"

#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "control/fleet/starts.hpp"

namespace sublet::control::market {
namespace {

struct TimeInUse {
  protocol::CapacityUse use{};
  int64_t eighth_ms = 0;
};
SUBLET_RECORD(TimeInUse, use, eighth_ms)

}  // namespace

// An idle hour counts as a sold one does, so there is nothing to gain by renting from oneself.
Result<protocol::Reliability> reliability_of(Tx& tx, const NodeId& node) {
  using enum protocol::CapacityUse;
  const Time now = tx.now(), from = now - planning::kRecordLength;
  planning::TrackRecord record = TRY(fleet::starts_on(tx, node));
  const int64_t eighths =
      Eighths::kPerGpu *
      std::max<int64_t>(TRY(tx.value<int64_t>("SELECT COUNT(*) FROM gpus WHERE node = ?", node)),
                        1);
  for (const auto& [use, eighth_ms] : TRY(tx.select<TimeInUse>(
           "SELECT gpu_use, SUM(eighths * (CASE WHEN ended_at > ? THEN ? ELSE ended_at END - CASE "
           "WHEN began_at < ? THEN ? ELSE began_at END)) "
           "FROM gpu_spans WHERE node = ? AND ended_at > ? AND began_at < ? GROUP BY gpu_use",
           now, now, from, from, node, from, now))) {
    if (use == no_offer || use == cordoned || use == foreign_workload) continue;
    (is_healthy(use) ? record.up : record.down) += Duration(eighth_ms / eighths);
  }
  for (const auto& latency :
       TRY(tx.select<std::optional<int64_t>>("SELECT latency_ms FROM probes WHERE node = ?", node)))
    record.latency_ms = latency;
  return planning::reliability_of(record);
}

Result<bool> rate_nodes(store::Database& database, const Policy& policy) {
  const auto due = TRY(database.read([](Tx& tx) {
    return tx.select<NodeId>(
        "SELECT id FROM nodes WHERE removed = 0 AND rate_at <= ? ORDER BY rate_at LIMIT 100",
        tx.now());
  }));
  for (const NodeId& id : due) {
    TRY(database.write([&](Tx& tx) -> Result<> {
      fleet::Node node = TRY(fleet::lock(tx, id));
      TRY(fleet::rate_by(tx, id, tx.now() + 1h));
      const int64_t score = TRY(reliability_of(tx, id)).score.millionths;
      if (node.reliability == score) return {};
      TRY(fleet::set_reliability(tx, node, score));
      return capacity::observe(tx, policy, id);
    }));
  }
  return !due.empty();
}

}  // namespace sublet::control::market
