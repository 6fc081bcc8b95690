// Starts a running lease again on other GPUs. It keeps its id, its terms and its name.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::repair {

struct Move {
  LeaseId member;
  bool has_fault =
      true;  // Only then may it have spares, and keep those of its GPUs that are sound.
  bool may_lose_disk = false;
};

// The members that the automation is to move now, if it can.
Result<std::vector<Move>> moves_due(Tx& tx, const Policy& policy, const leases::Lease& leader);

// Each takes other GPUs of its own node if there are any. All the lease's members start again. It
// needs the placement lock and the lease's, and fails with `conflict` unless there is room for all.
Result<> replace(Tx& tx, const Policy& policy, leases::Lease& leader, std::span<const Move> moves);

}  // namespace sublet::control::repair
