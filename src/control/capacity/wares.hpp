// Works out what goes on the shelf, from nodes' rooms.
#pragma once

#include "control/capacity/stock.hpp"
#include "protocol/market.hpp"

namespace sublet::control::capacity {

// A third party's node. Needs its lock, and returns whether anything changed.
Result<bool> shelve_supplied(Tx& tx, const Policy& policy, const Stock& stock);

// The operator's public offers, in each region and for each model that has room.
Result<std::vector<protocol::Listing>> own_wares(Tx& tx, const Policy& policy);

// An order for those GPUs that would start now, and interrupt nobody.
planning::Demand demand_now(const Policy& policy, std::string gpu_model,
                            protocol::Isolation isolation, Time now);

// The highest bid, in millionths, that one of this amount displaces.
int64_t outbid_by(Money bid);

}  // namespace sublet::control::capacity
