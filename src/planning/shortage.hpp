// Why an order has no room, when it next will, and which nodes to keep for it meanwhile.
#pragma once

#include "planning/room.hpp"

namespace sublet::planning {

// Empty if there is room. It has no alternatives yet.
std::optional<protocol::Shortage> shortage_of(std::span<const Room> rooms, const Demand& demand);

// The same demand as a reservation from that time.
Demand moved_to(Demand demand, Time start);
// The first whole minute, from `soonest` on, at which planned ends make room.
std::optional<Time> earliest_start(std::span<const Room> rooms, const Demand& demand, Time soonest);

// Up to `count` of the nodes that could serve it with the least coming free, in the domains that
// are nearest to serving it. Nodes that it may not overtake an order on are left out.
std::vector<NodeId> nodes_to_keep(std::span<const Room> rooms, const Demand& demand,
                                  const LeaseId& order, int64_t count);

}  // namespace sublet::planning
