#include "control/lifecycle/reconciler.hpp"

#include "base/log.hpp"
#include "control/capacity/spans.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/lifecycle/steps.hpp"

namespace sublet::control::lifecycle {

Result<size_t> Reconciler::step_due_leases() {
  const auto batch = TRY(database_.read([](Tx& tx) { return leases::due(tx, 100); }));
  for (const leases::Lease& due : batch) {
    const Result<> stepped = database_.write([&](Tx& tx) -> Result<> {
      leases::Lease lease = TRY(leases::lock(tx, due));
      if (!lease.counted) TRY(leases::save(tx, lease));
      TRY(step(tx, policy_, lease));
      return lease.node ? capacity::observe(tx, policy_, *lease.node) : Result<>();
    });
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
