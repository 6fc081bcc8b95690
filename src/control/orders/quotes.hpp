// Says what an order would cost, when it could start, and what else would find room. It holds
// nothing.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/placement.hpp"
#include "store/database.hpp"

namespace sublet::control::orders {

Result<protocol::Quote> quote(Tx& tx, const Policy& policy, const OrgId& org,
                              const protocol::Wish& wish);

// After an order was refused for want of room: records the unmet demand, and finds its
// alternatives.
Result<protocol::Shortage> review_refusal(store::Database& database, const Policy& policy,
                                          const OrgId& org, const protocol::Wish& wish,
                                          protocol::Shortage refused);

}  // namespace sublet::control::orders
