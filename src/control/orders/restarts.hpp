// Starts a stopped lease again, on the nodes that have its disks. Each takes a locked lease.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::orders {

// Of all the leader's members, or of any one member for export. Safe to repeat.
Result<> restart(Tx& tx, const Policy& policy, leases::Lease& lease,
                 const protocol::LeaseStart& start);

// Adds a term to a leader. If its last has ended, this also starts it again.
Result<> extend(Tx& tx, const Policy& policy, leases::Lease& lease,
                std::optional<protocol::Term> term);

}  // namespace sublet::control::orders
