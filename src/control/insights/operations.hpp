// How well the cloud has been run over a period.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/repairs.hpp"
#include "protocol/schedule.hpp"
#include "store/tx.hpp"

namespace sublet::control::insights {

// The last 30 days unless the query says otherwise.
Result<protocol::Operations> operations(Tx& tx, const Policy& policy,
                                        const protocol::PeriodQuery& query);
// The same without `healthy_capacity` and `occupancy`, which read the record of the whole fleet.
Result<protocol::Operations> service_figures(Tx& tx, const Policy& policy, Time from, Time to);

}  // namespace sublet::control::insights
