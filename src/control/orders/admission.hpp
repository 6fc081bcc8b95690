// Admits a lease: quota, credit, placement and claim, in one transaction.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::orders {

Result<leases::Lease> place(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                            const identity::Tenant& tenant, const protocol::LeaseOrder& given);

// Starts a locked, stopped lease again on the node that has its disk. Safe to repeat.
Result<> restart(Tx& tx, const Policy& policy, leases::Lease& lease,
                 const protocol::LeaseStart& start);

// Adds a term to a locked lease. If its last has ended, this also starts it again.
Result<> extend(Tx& tx, const Policy& policy, leases::Lease& lease,
                std::optional<protocol::Term> term);

}  // namespace sublet::control::orders
