// Which lease holds which GPU. Every change here needs the node's lock.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

struct Claim {
  static constexpr std::string_view kTable = "claims";
  std::string gpu;
  LeaseId lease;
  NodeId node;
  Eighths eighths;
  bool quarantined = false;  // The lease is done with it, but it has not been seen empty.
  protocol::Isolation isolation{};
  std::optional<int> first_eighth;     // Of a MIG instance.
  std::optional<int64_t> left_by_run;  // The lease has moved, and this run may still be on the GPU.
};
SUBLET_RECORD(Claim, gpu, lease, node, eighths, quarantined, isolation, first_eighth, left_by_run)

// The GPUs that the lease holds, leaving out quarantined ones.
Result<std::vector<std::string>> gpus_of(Tx& tx, const LeaseId& lease);
Result<std::vector<Claim>> claims_on(Tx& tx, const NodeId& node);

// The one place that writes a claim. Fails with `contention` if a GPU is taken.
Result<std::vector<Claim>> claim(Tx& tx, const Lease& lease, std::span<const std::string> gpus);
// Frees the lease's claims, except that those on `dirty` GPUs are quarantined.
Result<> give_up_claims(Tx& tx, const LeaseId& lease, std::span<const std::string> dirty);
// Puts back a claim that the lease gave up to move, quarantined until that run is seen to be gone.
Result<> leave_behind(Tx& tx, Claim claim, int64_t run);
Result<> lift_quarantine(Tx& tx, const Claim& claim);

}  // namespace sublet::control::leases
