// Gives volumes to leases, and brings each to its lease's node. These need the organisation's lock.
#pragma once

#include "control/storage/volume.hpp"

namespace sublet::control::storage {

// Sets the volumes of each member of a lease, and what they ask of placement.
Result<> attach_volumes(Tx& tx, std::span<leases::Lease> members,
                        std::span<const protocol::MountRequest> requests);
// Lets a lease go to any node, with its volumes to follow. Fails with the reason if they cannot.
Result<> let_volumes_follow(Tx& tx, const Policy& policy, leases::Lease& lease);
// For a lease that is stopped. Saves it.
Result<> replace_volumes(Tx& tx, const Policy& policy, leases::Lease& lease,
                         std::span<const protocol::MountRequest> requests);

struct Arrival {
  std::optional<std::string> awaited;  // What the lease has to wait for.
  bool is_under_way = false;           // The nodes that do that are reporting.
  std::optional<protocol::Failure> failure;
};
// Starts whatever is needed for the lease's volumes to be ready on its node. Safe to repeat.
Result<Arrival> bring_volumes(Tx& tx, const Policy& policy, const leases::Lease& lease);

}  // namespace sublet::control::storage
