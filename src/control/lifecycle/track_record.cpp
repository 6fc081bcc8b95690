#include "control/lifecycle/track_record.hpp"

#include "control/fleet/starts.hpp"
#include "control/leases/asks.hpp"

namespace sublet::control::lifecycle {
namespace {

using fleet::StartOutcome;

// A GPU that fails this soon after hand-over was dead on arrival.
constexpr Duration kArrival = 15min;

bool is_of_a_gpu(const protocol::Failure& failure) {
  return failure.code == "gpu_fault" || failure.code == "gpu_lost";
}

Result<> note_start(Tx& tx, const leases::Lease& lease, StartOutcome outcome) {
  return lease.is_self_rented() ? Result<>()
                                : fleet::record_start(tx, *lease.node, lease.org, outcome);
}

}  // namespace

Result<> note_hand_over(Tx& tx, const leases::Lease& lease) {
  return note_start(tx, lease, StartOutcome::delivered);
}

Result<> note_failed_start(Tx& tx, const leases::Lease& lease) {
  // A node names its own failures, so any that is not known to be another's doing counts.
  constexpr std::string_view kOthers[] = {
      "cuda_too_old", "interrupted",         "maintenance",    "organisation_suspended",
      "term_ended",   "members_unreachable", "listing_changed"};
  if (!lease.node || lease.failure_is_of_its_image() ||
      std::ranges::count(kOthers, lease.failure->code) > 0)
    return {};
  TRY(leases::record_let_down(tx, lease.whole()));
  return note_start(
      tx, lease,
      is_of_a_gpu(*lease.failure) ? StartOutcome::dead_on_arrival : StartOutcome::failed);
}

Result<> note_fault(Tx& tx, const leases::Lease& lease) {
  if (!is_of_a_gpu(*lease.failure) ||
      TRY(tx.value<int64_t>(
          "SELECT COUNT(*) FROM meters WHERE lease = ? AND settled = 0 AND opened_at > ?", lease.id,
          tx.now() - kArrival)) == 0)
    return {};
  return note_start(tx, lease, StartOutcome::dead_on_arrival);
}

}  // namespace sublet::control::lifecycle
