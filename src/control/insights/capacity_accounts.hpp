// Adds up the capacity record: how many nodes and GPUs did what, and when.
#pragma once

#include "protocol/capacity.hpp"
#include "store/tx.hpp"

namespace sublet::control::insights {

Result<protocol::CapacityAccounts> capacity_accounts(Tx& tx, const protocol::CapacityQuery& query);
// A row for each group in each step.
std::string capacity_csv(const protocol::CapacityAccounts& accounts);

}  // namespace sublet::control::insights
