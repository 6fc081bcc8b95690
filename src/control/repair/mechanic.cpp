#include "control/repair/mechanic.hpp"

#include "base/log.hpp"
#include "base/wording.hpp"
#include "control/capacity/stock.hpp"
#include "control/leases/timeline.hpp"
#include "control/repair/automation.hpp"
#include "control/repair/baselines.hpp"
#include "control/repair/ladder.hpp"
#include "control/repair/replacements.hpp"

namespace sublet::control::repair {
namespace {

// So many nodes in a hundred, and at least one, have idle GPUs validated at a time.
constexpr int64_t kRoutinePercent = 2;

// Those that are due, on a node that is on sale, and wanted by nobody for the next hour.
constexpr std::string_view kIdleAndDue =
    "FROM (SELECT uuid AS due, validated_at FROM gpu_health WHERE validated_at <= ? AND NOT EXISTS "
    "(SELECT 1 FROM claims WHERE gpu = uuid)) AS unclaimed "
    "CROSS JOIN gpus CROSS JOIN nodes WHERE gpus.uuid = due AND nodes.id = gpus.node AND present = "
    "1 AND busy = 0 AND online = 1 AND cordoned = 0 AND problems = '[]' AND "
    "NOT EXISTS (SELECT 1 FROM holds WHERE holds.node = nodes.id AND kind NOT IN ('spare', 'rail') "
    "AND (gpu IS NULL OR gpu = gpus.uuid) AND begins_at < ? AND (ends_at IS NULL OR ends_at > ?))";

}  // namespace

Result<bool> Mechanic::tend_due_repairs() {
  std::pair<bool, std::optional<Time>> breaker;
  const auto nodes = TRY(database_.read([&](Tx& tx) -> Result<std::vector<NodeId>> {
    const protocol::Automation state = TRY(automation(tx));
    breaker = {state.halted, state.since};
    return tx.select<NodeId>("SELECT DISTINCT node FROM repairs WHERE due_at <= ?",
                             breaker == breaker_ ? tx.now() : Time::max());
  }));
  bool changed = false;
  for (const NodeId& node : std::set(nodes.begin(), nodes.end()))
    changed |= log::succeeded(database_.write([&](Tx& tx) { return work_on(tx, policy_, node); }),
                              "move a repair on");
  breaker_ = breaker;
  return changed;
}

// Not one that is meant to be down, nor one that the server was not there to hear.
Result<bool> Mechanic::write_up_silent_nodes() {
  const auto nodes = TRY(database_.read([&](Tx& tx) -> Result<std::vector<NodeId>> {
    const Time since = tx.now() - policy_.repair.move_after;
    if (since < started_at_) return {};
    return tx.select<NodeId>(
        "SELECT id FROM nodes WHERE online = 0 AND removed = 0 AND sequence > 0 AND last_seen_at "
        "<= ? AND id NOT IN "
        "(SELECT node FROM repairs WHERE closed_at IS NULL AND (state IN ('rebooting', "
        "'upgrading') OR (component = 'node' AND device = '' AND state <> 'validating'))) "
        "AND id NOT IN (SELECT node FROM holds WHERE kind = 'maintenance' AND begins_at <= ? AND "
        "(ends_at IS NULL OR ends_at > ?)) ORDER BY id",
        since, tx.now(), since);
  }));
  for (const NodeId& node : nodes) {
    TRY(database_.write([&](Tx& tx) {
      return work_on(tx, policy_, node, [](Bay& bay) -> Result<> {
        if (bay.node().online) return {};
        TRY(bay.add_fault(
            Component::node, "",
            {std::string(kServersOwn) + "node_silent", "node_silent", std::nullopt, Remedy::inspect,
             true, "its agent stopped reporting at " + in_words(bay.node().last_seen_at),
             bay.node().last_seen_at}));
        return {};
      });
    }));
  }
  return !nodes.empty();
}

// A search for room reads the whole fleet, so a lease that finds none asks less and less often.
Result<bool> Mechanic::replace_leases() {
  Time now;
  std::map<LeaseId, Attempts> waiting;
  std::vector<leases::Lease> due;
  TRY(database_.read([&](Tx& tx) -> Result<> {
    now = tx.now();
    if (TRY(automation(tx)).halted) return {};
    for (const LeaseId& id : TRY(tx.select<LeaseId>(
             "SELECT DISTINCT COALESCE(leader, id) FROM leases WHERE node IN (SELECT node FROM "
             "repairs WHERE closed_at IS NULL) AND ended_at IS NULL AND state = 'impaired' ORDER "
             "BY 1"))) {
      const auto known = attempts_.find(id);
      if (known != attempts_.end()) waiting.insert(*known);
      if (known != attempts_.end() && now < known->second.next) continue;
      leases::Lease leader = *TRY(leases::find(tx, id));
      if (!TRY(moves_due(tx, policy_, leader)).empty()) due.push_back(std::move(leader));
    }
    return {};
  }));
  attempts_ = std::move(waiting);
  bool changed = false;
  for (const leases::Lease& listed : due) {
    const Result<> moved = database_.write([&](Tx& tx) -> Result<> {
      TRY(tx.lock_placement());
      leases::Lease leader = TRY(leases::lock(tx, listed));
      const std::vector<Move> moves = TRY(moves_due(tx, policy_, leader));
      return moves.empty() ? Result<>() : replace(tx, policy_, leader, moves);
    });
    changed |= moved.has_value();
    if (moved || moved.error().code != "insufficient_capacity")
      log::succeeded(moved, "replace a lease");
    if (moved) continue;
    Attempts& attempts = attempts_.try_emplace(listed.id, now).first->second;
    attempts.next = now + std::clamp<Duration>((now - attempts.first) / 2, 1s, 1h);
  }
  return changed;
}

Result<bool> Mechanic::validate_idle_gpus() {
  const Duration every = policy_.repair.validate_every;
  const auto nodes = TRY(database_.read([&](Tx& tx) -> Result<std::vector<NodeId>> {
    const Time now = tx.now();
    if (now < next_routine_) return {};
    next_routine_ = now + std::min<Duration>(every, 1min);
    const auto fleet = TRY(tx.value<int64_t>("SELECT COUNT(*) FROM nodes WHERE removed = 0"));
    const auto busy =
        TRY(tx.value<int64_t>("SELECT COUNT(DISTINCT node) FROM repairs WHERE closed_at IS NULL "
                              "AND reason = 'routine' AND state = 'validating'"));
    const int64_t room = std::max<int64_t>(fleet * kRoutinePercent / 100, 1) - busy;
    if (room <= 0) return {};
    auto found = TRY(tx.select<NodeId>(
        fmt::format(
            "SELECT nodes.id {} GROUP BY nodes.id ORDER BY MIN(validated_at), nodes.id LIMIT ?",
            kIdleAndDue),
        now - every, now + 1h, now, room));
    // The search reads every GPU that is due, and a leased one stays due.
    if (found.empty()) next_routine_ = now + every / 42;
    return found;
  }));
  for (const NodeId& node : nodes) {
    TRY(database_.write([&](Tx& tx) {
      return work_on(tx, policy_, node, [&](Bay& bay) -> Result<> {
        for (const std::string& gpu : TRY(tx.select<std::string>(
                 fmt::format("SELECT gpus.uuid {} AND nodes.id = ? ORDER BY 1", kIdleAndDue),
                 tx.now() - every, tx.now() + 1h, tx.now(), node)))
          TRY(bay.open(Component::gpu, gpu, RepairReason::routine,
                       "its routine validation is due"));
        return {};
      });
    }));
  }
  return !nodes.empty();
}

bool Mechanic::make_round() {
  bool changed = false;
  const auto take = [&](const Result<bool>& done, std::string_view what) {
    changed |= log::succeeded(done, what) && *done;
  };
  take(write_up_silent_nodes(), "write up silent nodes");
  take(tend_due_repairs(), "move repairs on");
  take(replace_leases(), "replace leases");
  take(roll_out(database_, policy_), "roll out a baseline");
  take(validate_idle_gpus(), "validate idle GPUs");
  return changed;
}

}  // namespace sublet::control::repair
