#include "control/leases/asks.hpp"

namespace sublet::control::leases {

Result<> record_ask(Tx& tx, const Lease& lease, AskOutcome outcome,
                    std::optional<protocol::Constraint> obstacle) {
  const Time now = tx.now();
  if (outcome == AskOutcome::refused &&
      TRY(tx.find<Ask>("WHERE outcome = 'refused' AND org = ? AND at > ? AND offer = ? AND eighths "
                       "= ? AND nodes = ? LIMIT 1",
                       lease.org, now - 10min, lease.terms.offer, lease.eighths,
                       lease.needs.nodes)))
    return {};
  const bool is_booked = lease.rental && lease.rental->booked;
  return tx.insert(Ask{lease.id, now, lease.org, lease.terms.offer, lease.terms.gpu_model,
                       lease.eighths, lease.needs.nodes, lease.needs.disk_bytes, lease.pod.min_cuda,
                       outcome, obstacle, is_booked ? lease.rental->periods.back().from : now});
}

Result<> end_wait(Tx& tx, const LeaseId& lease, AskOutcome outcome) {
  TRY(tx.execute("UPDATE asks SET outcome = ? WHERE id = ?", outcome, lease));
  return {};
}

Result<> record_fulfilment(Tx& tx, const LeaseId& lease) {
  TRY(tx.execute("UPDATE asks SET fulfilled_at = ? WHERE id = ? AND fulfilled_at IS NULL", tx.now(),
                 lease));
  return {};
}

Result<> forget_old_asks(Tx& tx) {
  TRY(tx.execute("DELETE FROM asks WHERE id < ?",
                 LeaseId::make(tx.now() - 800 * 24h, tx.random())));
  return {};
}

}  // namespace sublet::control::leases
