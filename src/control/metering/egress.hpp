// Charges for what a pod sends out, from its node's counters. These need the organisation's lock.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::metering {

// A reading that has been seen before changes nothing.
Result<> record_egress(Tx& tx, const BillingPolicy& policy, const leases::Lease& lease,
                       const protocol::EgressReading& reading);
// Charges all that has been counted.
Result<> charge_egress(Tx& tx, const leases::Lease& lease);
Result<int64_t> egress_of(Tx& tx, const LeaseId& lease);

}  // namespace sublet::control::metering
