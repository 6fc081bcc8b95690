// Sells the unused end of a term. The seller is let off it, and pays only what the buyer does not.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Relisting> =
    "relistings";

namespace sublet::control::lifecycle {

// What a sale would come to now.
struct Resale {
  protocol::Relisting relisting;
  leases::Lease seller;
  Time seller_ends_at;
  Time starts_at;
};

// These two take a locked lease.
Result<> relist(Tx& tx, const Policy& policy, leases::Lease& lease,
                const protocol::NewRelisting& request);
Result<> unlist(Tx& tx, const LeaseId& lease);
Result<std::optional<protocol::Relisting>> relisting_of(Tx& tx, const LeaseId& lease);

// Fails with `conflict` if it can no longer be had.
Result<Resale> resale_of(Tx& tx, const Policy& policy, const protocol::Relisting& relisting);
// Empty unless the lease is to be bought from another customer.
Result<std::optional<OrgId>> seller_to(Tx& tx, const leases::Lease& bought);
// Frees the period for the buyer's lease, which the caller then places. Needs the placement lock.
Result<> close_resale(Tx& tx, const Policy& policy, const leases::Lease& bought);
// Ends a resold lease that its own image kept from starting. Its seller has gone, so the sale
// stands.
Result<> forfeit(Tx& tx, const Policy& policy, leases::Lease& bought);

}  // namespace sublet::control::lifecycle
