// Turns what a customer wishes for into a lease that is priced and checked, and not yet placed.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::orders {

// Rank 0, with the offer's terms of today frozen into it. It has no name, project or image.
Result<leases::Lease> draft(Tx& tx, const Policy& policy, const OrgId& org,
                            const protocol::Wish& wish);

}  // namespace sublet::control::orders
