#include "control/lifecycle/reconciler.hpp"

#include "base/log.hpp"
#include "control/capacity/spans.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/lifecycle/steps.hpp"

namespace sublet::control::lifecycle {
namespace {

constexpr size_t kMostDue = 100, kSteppedTogether = 25;

Result<> step_each(Tx& tx, const Policy& policy, std::span<const leases::Lease> all) {
  std::set<NodeId> nodes;
  for (const leases::Lease& due : all) {
    leases::Lease lease = TRY(leases::lock(tx, due));
    if (!lease.counted) TRY(leases::save(tx, lease));
    TRY(step(tx, policy, lease));
    if (lease.node) nodes.insert(*lease.node);
  }
  for (const NodeId& node : nodes) TRY(capacity::observe(tx, policy, node));
  return {};
}

}  // namespace

Result<size_t> Reconciler::step_due_leases() {
  size_t together = 1;
  auto batch = TRY(database_.read([&](Tx& tx) {
    auto due = leases::due(tx, kMostDue);
    // A backlog would wait its turn at SQLite's one writer for each lease. PostgreSQL has no such
    // line, and locks that must be taken in order.
    if (due && due->size() == kMostDue && tx.connection().dialect() == store::Dialect::sqlite)
      together = kSteppedTogether;
    return due;
  }));
  // So that a node is observed once for all its leases.
  if (together > 1)
    std::ranges::sort(batch, {}, [](const leases::Lease& lease) {
      return std::tie(lease.node, lease.due_at, lease.id);
    });
  for (std::span left(batch); !left.empty();) {
    const Result<> stepped =
        database_.write([&](Tx& tx) { return step_each(tx, policy_, left.first(together)); });
    if (!stepped && std::exchange(together, 1) > 1) continue;
    const leases::Lease& due = left.front();
    left = left.subspan(together);
    if (stepped) continue;
    // One lease that cannot move must not hold up the others.
    log::error("a lease could not be moved on",
               {{"lease", due.id}, {"error", stepped.error().detail}});
    TRY(database_.write([&](Tx& tx) { return leases::rest_until(tx, due.id, tx.now() + 5s); }));
  }
  return batch.size();
}

Result<> Reconciler::notice_silent_nodes() {
  Time since;
  const auto silent = TRY(database_.read([&](Tx& tx) {
    since = tx.now() - policy_.fleet.silent_after;
    return fleet::nodes_silent_since(tx, since);
  }));
  // A node is not silent because the server was not there to hear it.
  if (since < started_at_) return {};
  for (const NodeId& id : silent) TRY(notice_silence_of(id));
  return {};
}

Result<> Reconciler::notice_silence_of(const NodeId& node) {
  return database_.write([&](Tx& tx) -> Result<> {
    Tenancy tenancy = TRY(lock_tenancy(tx, node));
    if (!tenancy.node.online || tenancy.node.last_seen_at >= tx.now() - policy_.fleet.silent_after)
      return {};
    TRY(fleet::mark_silent(tx, node));
    TRY(capacity::observe(tx, policy_, node, tenancy.node.last_seen_at));
    return reconsider(tx, tenancy);
  });
}

}  // namespace sublet::control::lifecycle
