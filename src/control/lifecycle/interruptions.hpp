// Gives a lease notice that its GPUs are wanted, by another lease's pin or for maintenance, and
// ends its run when the time comes. Notice is withdrawn if its cause goes away.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Takes a locked lease. Returns when to call it again, if nothing else has changed by then.
Result<std::optional<Time>> review_interruption(Tx& tx, const Policy& policy, leases::Lease& lease);

}  // namespace sublet::control::lifecycle
