// Tells a lease's owner what the node's watchdog has done to it, and why.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Takes a locked lease. A repeat changes nothing.
Result<> record_incident(Tx& tx, const Policy& policy, leases::Lease& lease,
                         protocol::Incident incident);

}  // namespace sublet::control::lifecycle
