// Gives a lease what placement found for it: claims if the GPUs are free now, and otherwise pins.
#pragma once

#include "control/scheduling/placer.hpp"

namespace sublet::control::scheduling {

// Fills in the member's node and hardware, and returns the GPUs that it is to have. Writes nothing.
std::vector<std::string> fit_out(leases::Lease& member, const Site& site);

// Fits out the members by rank, and moves them to `reserved` unless they are there already. They
// must have been created.
Result<> seat(Tx& tx, const Policy& policy, std::span<leases::Lease> members, std::span<Site> sites,
              const planning::Demand& demand);

}  // namespace sublet::control::scheduling
