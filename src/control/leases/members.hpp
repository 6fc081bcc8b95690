// A multi-node lease is one lease record for each node. They share their order, their term and
// their fate; rank 0, the leader, speaks for all. A lease on one node is its own only member.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

// By rank, with `lease` as it is given.
Result<std::vector<Lease>> members_of(Tx& tx, const Lease& lease);
Result<Lease> leader_of(Tx& tx, const Lease& lease);

// Calls `change` on each member by rank, with its node locked. That for `lease` is `lease` itself.
Result<> each_member(Tx& tx, Lease& lease, const std::function<Result<>(Lease&)>& change);

}  // namespace sublet::control::leases
