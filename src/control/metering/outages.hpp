// An outage is a gap in a running lease's evidence. It is recorded with its cause, and when it ends
// it earns what the lease's service level gives. Every change needs the organisation's lock.
#pragma once

#include "control/leases/lease.hpp"
#include "control/metering/till.hpp"
#include "protocol/outages.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Outage> = "outages";

namespace sublet::control::metering {

// With the lease's `failure` as its cause. One that is open only takes a cause that says more.
Result<> open_outage(Tx& tx, const leases::Lease& lease, Time from);

// Evidence reaches `until` with no gap, so any outage that is open had not begun by then.
Result<> push_back_outage(Tx& tx, const leases::Lease& lease, Time until);

// Nothing was billed from `from` to `to`. With no `from`, it only ends an outage that is open.
Result<> end_outage(Tx& tx, Till& till, const leases::Lease& lease, std::optional<Time> from,
                    Time to);

// With no tenant, everybody's.
Result<store::PageOf<protocol::Outage>> outages(Tx& tx,
                                                const std::optional<identity::Tenant>& tenant,
                                                const std::optional<LeaseId>& lease,
                                                const store::PageRequest& page);

}  // namespace sublet::control::metering
