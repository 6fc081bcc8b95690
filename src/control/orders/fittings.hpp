// Gives a lease its network, security groups, public address and volumes. These need its locks.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::orders {

// Before the members are placed.
Result<> add_fittings(Tx& tx, const Policy& policy, std::span<leases::Lease> members,
                      const protocol::LeaseOrder& order);
// These two change each member.
Result<> set_groups(Tx& tx, leases::Lease& lease, std::span<const std::string> groups);
Result<> set_volumes(Tx& tx, const Policy& policy, leases::Lease& lease,
                     std::span<const protocol::MountRequest> volumes);

}  // namespace sublet::control::orders
