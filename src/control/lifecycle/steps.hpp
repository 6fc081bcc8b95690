// A lease's life, one short function for each state.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Makes at most one move of a locked lease. Safe to repeat.
Result<> step(Tx& tx, const Policy& policy, leases::Lease& lease);

}  // namespace sublet::control::lifecycle
