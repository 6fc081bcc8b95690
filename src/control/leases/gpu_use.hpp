// How busy each lease's GPUs have been. It is for charts, and has no bearing on the bill.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"
#include "protocol/pod_access.hpp"

namespace sublet::control::leases {

// Keeps the first sample in each `sample_every`.
Result<> record_use(Tx& tx, const LeasePolicy& policy, const Lease& lease,
                    std::span<const protocol::CardReading> on_node);
// Up to now, or to the end of a lease that is over.
Result<protocol::LeaseUse> use_of(Tx& tx, const LeasePolicy& policy, const Lease& lease,
                                  const protocol::UseQuery& query);
Result<> forget_old_use(Tx& tx, const LeasePolicy& policy);

}  // namespace sublet::control::leases
