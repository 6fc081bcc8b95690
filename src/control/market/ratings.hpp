// Works out nodes' reliability from their records.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/suppliers.hpp"
#include "store/database.hpp"

namespace sublet::control::market {

Result<protocol::Reliability> reliability_of(Tx& tx, const NodeId& node);
// Gives search and placement the scores that are due. Returns whether any was.
Result<bool> rate_nodes(store::Database& database, const Policy& policy);

}  // namespace sublet::control::market
