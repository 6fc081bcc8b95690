// What a lease asks of a node, and for how long.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"
#include "planning/room.hpp"

namespace sublet::control::scheduling {

// As a newcomer, for all its nodes.
planning::Demand demand_of(const Policy& policy, const leases::Lease& lease, Time now);

// Before a lease that was priced earlier takes a third party's GPUs.
Result<> check_still_listed(Tx& tx, const leases::Lease& lease);
// With the shortage's own words, or `cuda_too_old`.
std::unexpected<Error> no_room(const protocol::Shortage& shortage);

}  // namespace sublet::control::scheduling
