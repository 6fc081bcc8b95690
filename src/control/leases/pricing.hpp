// What a lease costs, worked out from the terms that were frozen into it.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

// What was bought for that instant. On demand, it has no ends.
protocol::RentalPeriod period_at(const Lease& lease, Time time);

// How much of a meter the lease itself takes in that many seconds: its vCPUs, RAM or disk.
int64_t own_quantity(const Lease& lease, protocol::Item meter, int64_t seconds);
// Leaves out a meter with an allowance, since that may cover it.
Money meters_per_hour(const Lease& lease);
Money price_per_hour(const Lease& lease, Time time);

// What its fixed terms will cost between those times.
Money committed(const Lease& lease, Time from, Time to = Time::max());
// Nothing, while it is shut out or has been impaired for an hour; or for a reservation that is
// still far off, at risk or late.
Money early_end_fee(const Lease& lease, Time now, int decimals);

}  // namespace sublet::control::leases
