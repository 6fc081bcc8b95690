// Finds the fewest interruptible leases whose ending makes room on a node.
#pragma once

#include <map>

#include "planning/room.hpp"

namespace sublet::planning {

// Each lease with its `loss`.
using Victims = std::map<LeaseId, int64_t>;

// How many customers' leases end, and then how many eighths they lose. Those in `already` are free.
std::pair<int64_t, int64_t> harm_of(const Victims& victims, const Victims& already = {});

// The demand must have no obstacle on the node.
Victims fewest_victims(const Room& room, const Demand& demand, const Victims& already = {});
// The same among the lowest bids that will do, with the highest of those.
std::pair<Victims, int64_t> cheapest_victims(const Room& room, const Demand& demand,
                                             const Victims& already = {});
// The node as it will be once they have gone.
Room without(Room room, const Victims& victims);

}  // namespace sublet::planning
