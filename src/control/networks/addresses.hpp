// The operator's pools of public addresses, and those that customers hold.
#pragma once

#include "control/leases/fitted.hpp"
#include "control/policy/policy.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::AddressPool> =
    "address_pools";
template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::PublicAddress> =
    "addresses";

namespace sublet::control::networks {

using protocol::AddressPool;
using protocol::PublicAddress;

Result<AddressPool> add_pool(Tx& tx, const Policy& policy, const protocol::NewAddressPool& request);
// By its id, or its range's first address.
Result<AddressPool> remove_pool(Tx& tx, std::string_view reference);

Result<PublicAddress> reserve_address(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                                      const protocol::NewAddress& request);
// These two take its id, or the address itself.
Result<PublicAddress> point_address(Tx& tx, const identity::Tenant& tenant,
                                    std::string_view reference,
                                    const protocol::AddressTarget& target);
Result<PublicAddress> release_address(Tx& tx, const identity::Tenant& tenant,
                                      std::string_view reference);

// A lease's own address: taken with its order, billed from its hand-over, and freed when it ends,
// which only detaches a floating one. These need the organisation's lock.
Result<> take_address(Tx& tx, const Policy& policy, leases::Lease& lease);
Result<> deliver_address(Tx& tx, const leases::Lease& lease);
Result<> give_up_address(Tx& tx, leases::Lease& lease);

}  // namespace sublet::control::networks
