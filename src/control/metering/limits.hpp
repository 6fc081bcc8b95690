// Holds spending to credit, budgets and pilots. Each check needs the organisation's lock.
#pragma once

#include "control/metering/funds.hpp"

namespace sublet::control::metering {

// Whether the organisation can afford a lease's members as they are given, which is as they would
// be saved.
Result<> check_affordable(Tx& tx, const BillingPolicy& policy,
                          std::span<const leases::Lease> members);

// Why a running lease has to stop, if it does. A fixed term was paid for, and runs to its end.
Result<std::optional<protocol::Failure>> reason_to_stop(Tx& tx, const BillingPolicy& policy,
                                                        const Funds& funds,
                                                        const leases::Lease& lease);

}  // namespace sublet::control::metering
