// Projects' private networks, and leases' addresses on them. Changes need the organisation's lock.
#pragma once

#include "control/leases/fitted.hpp"
#include "control/policy/policy.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Network> = "networks";

namespace sublet::control::networks {

using protocol::Network;

Result<Network> create_network(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                               const protocol::NewNetwork& request);
Result<Network> network(Tx& tx, const identity::Tenant& tenant, std::string_view reference);
Result<std::vector<protocol::NetworkMember>> members_of(Tx& tx, const Network& network);
Result<> remove_network(Tx& tx, const Network& network);

// Gives each member of a new lease an address on the network that its order names.
Result<> join_network(Tx& tx, std::span<leases::Lease> members, const protocol::LeaseOrder& order);

}  // namespace sublet::control::networks
