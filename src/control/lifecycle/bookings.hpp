// Turns a lease's pins into claims when its time has come: on all its nodes at once, or on none.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// The step of a locked lease that has a booking.
Result<> keep_booking(Tx& tx, const Policy& policy, leases::Lease& lease);

// Tells its owner and the staff, the first time. With no `risk`, says that the doubt has passed.
Result<> set_risk(Tx& tx, leases::Lease& leader, const std::optional<std::string>& risk);

// The time by which the members must have ended, if any of their GPUs is reserved after them.
Result<std::optional<Time>> next_reservation(Tx& tx, const Policy& policy,
                                             std::span<const leases::Lease> members);

}  // namespace sublet::control::lifecycle
