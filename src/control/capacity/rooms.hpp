// Placement's index of the operator's own fleet: a row for each node, rewritten with each change to
// its stock. It only proposes. What is sold is checked against the stock itself, under the node's
// lock.
#pragma once

#include "control/capacity/stock.hpp"

namespace sublet::control::capacity {

// Needs the node's lock. Returns whether the row was out of date. A third party's node goes on the
// shelf instead, since only an order for its own listing can have it.
Result<bool> file_room(Tx& tx, const Policy& policy, const Stock& stock);

// The operator's own nodes, with one standing for all that offers and counts of capacity cannot
// tell from it. So the cost grows with the number of kinds, and not with the fleet.
Result<std::vector<Stock>> sample_fleet(Tx& tx);

enum class Rooms { all, evictable };
Result<std::vector<planning::Room>> rooms(Tx& tx, Rooms which = Rooms::all);

// All that the demand could be placed in.
Result<std::vector<planning::Room>> rooms_for(Tx& tx, const Policy& policy,
                                              const planning::Demand& demand);
// A digest of each different `Room::outline`. Its cost grows with their number, not the fleet's.
Result<std::vector<std::string>> outlines(Tx& tx);
// The first of its nodes in the order of the fabric, so that blocks fill one at a time.
Result<std::optional<NodeId>> first_node_with(Tx& tx, const std::string& outline);
Result<std::optional<planning::Room>> outline_named(Tx& tx, const std::string& outline);

// Those with a pin or a spare that cannot be relied on.
Result<std::vector<NodeId>> doubtful_nodes(Tx& tx);

}  // namespace sublet::control::capacity
