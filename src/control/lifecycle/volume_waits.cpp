#include "control/lifecycle/volume_waits.hpp"

#include "base/wording.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/storage/attachments.hpp"
#include "control/storage/volume_reports.hpp"

namespace sublet::control::lifecycle {

Result<bool> has_its_volumes(Tx& tx, const Policy& policy, leases::Lease& lease) {
  // From here on, each volume has its own claim on the node's disk.
  const bool is_first_look = lease.needs.node || lease.needs.volume_bytes;
  lease.needs.node.reset();
  lease.needs.volume_bytes.reset();
  if (is_first_look) TRY(leases::save(tx, lease));
  storage::Arrival arrival = TRY(storage::bring_volumes(tx, policy, lease));
  if (!arrival.awaited && !arrival.failure) return true;
  const Duration patience = policy.leases.start_timeout;
  if (!arrival.failure && !arrival.is_under_way && lease.deadline <= tx.now())
    arrival.failure = {"volume_unavailable",
                       fmt::format("it waited {} for {}", in_words(patience), *arrival.awaited)};
  if (arrival.failure) {
    TRY(abandon(tx, policy, lease, *arrival.failure));
    return false;
  }
  if (is_first_look) TRY(leases::note(tx, lease, fmt::format("Waiting for {}.", *arrival.awaited)));
  // Carrying a volume may take any time, so long as its node is at it.
  if (arrival.is_under_way && lease.deadline < tx.now() + patience / 2) {
    lease.deadline = tx.now() + patience;
    TRY(leases::save(tx, lease));
  }
  TRY(leases::rest_until(tx, lease.id, tx.now() + patience / 4));
  return false;
}

Result<> record_volumes(Tx& tx, const Policy& policy, const NodeId& node,
                        const protocol::Report& report) {
  for (const auto& [volume, failed_move] :
       TRY(storage::accept_volumes(tx, policy, node, report.volumes))) {
    for (const protocol::VolumeUser& user : TRY(storage::users_of(tx, volume))) {
      leases::Lease lease = TRY(leases::find(tx, user.lease)).value();
      if (lease.state != protocol::LeaseState::reserved) continue;
      if (failed_move) lease = TRY(leases::lock(tx, lease));
      TRY(failed_move ? abandon(tx, policy, lease, *failed_move)
                      : leases::look_by(tx, lease.id, tx.now()));
    }
  }
  return {};
}

}  // namespace sublet::control::lifecycle
