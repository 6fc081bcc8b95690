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

}  // namespace sublet::control::orders
