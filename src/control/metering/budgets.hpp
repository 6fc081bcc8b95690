// What each project may spend in a month.
#pragma once

#include "control/metering/funds.hpp"

namespace sublet::control::metering {

Result<protocol::Budget> budget_of(Tx& tx, const Funds& funds, const ProjectId& project);
Result<protocol::Budget> set_budget(Tx& tx, const BillingPolicy& policy,
                                    const identity::Project& project,
                                    const protocol::NewBudget& budget);

// 80 or 100, if the project has passed that percentage of this budget and nobody has been told.
Result<std::optional<int>> unannounced_mark(Tx& tx, const protocol::Budget& budget);
// Needs the organisation's lock.
Result<> mark_announced(Tx& tx, const protocol::Budget& budget, int mark);

}  // namespace sublet::control::metering
