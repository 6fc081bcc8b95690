// The capacity plan of the live fleet, at the rates that were measured.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/economics.hpp"
#include "store/tx.hpp"

namespace sublet::control::insights {

// Those that were saved, and the inventory's servers.
Result<std::vector<protocol::Cost>> all_costs(Tx& tx);
Result<protocol::Economics> economics(Tx& tx, const BillingPolicy& policy,
                                      const protocol::EconomicsQuery& query);

}  // namespace sublet::control::insights
