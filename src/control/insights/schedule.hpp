// What is free, what is promised and what was wanted.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/schedule.hpp"

namespace sublet::control::insights {

// For each offer on sale to the buyer, in each region that has its GPUs.
Result<std::vector<protocol::Availability>> availability(Tx& tx, const Policy& policy,
                                                         const std::optional<OrgId>& buyer);

// The next 30 days unless given. With a tenant, its own leases and the windows on their nodes.
Result<protocol::Calendar> calendar(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                    const protocol::PeriodQuery& query);

// The last 30 days unless given.
Result<protocol::DemandReport> demand(Tx& tx, const protocol::PeriodQuery& query);

}  // namespace sublet::control::insights
