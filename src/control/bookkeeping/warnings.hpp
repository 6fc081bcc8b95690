// Tells customers in good time that their credit or a budget is running out.
#pragma once

#include "base/ids.hpp"
#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::bookkeeping {

// Each warning is given once, until what it warned of has passed.
Result<> warn(store::Database& database, const Policy& policy, const OrgId& org);

// Those that have leases.
Result<std::vector<OrgId>> orgs_to_watch(Tx& tx);

}  // namespace sublet::control::bookkeeping
