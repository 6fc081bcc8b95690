// Keeps some of each pool's GPUs off sale, to stand in for those that fail.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/schedule.hpp"
#include "store/database.hpp"

namespace sublet::control::scheduling {

Result<std::vector<protocol::Pool>> pools(Tx& tx);
// `gpu_model` needs only enough words to tell it from the region's others.
Result<protocol::Pool> pool_named(Tx& tx, const std::string& region, const std::string& gpu_model);
Result<protocol::Pool> set_headroom(Tx& tx, const Policy& policy, const protocol::Headroom& wanted);

// Sets free GPUs aside wherever a pool has too few spares. Returns whether it found any.
Result<bool> top_up_spares(store::Database& database, const Policy& policy);

}  // namespace sublet::control::scheduling
