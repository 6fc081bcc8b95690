// Holds a lease back until its volumes are ready on its node.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Returns whether it can go on. If not, it has been left to wait, or given up.
Result<bool> has_its_volumes(Tx& tx, const Policy& policy, leases::Lease& lease);
// Takes in what a node says of its volumes, and moves on the leases that wait for them.
Result<> record_volumes(Tx& tx, const Policy& policy, const NodeId& node,
                        const protocol::Report& report);

}  // namespace sublet::control::lifecycle
