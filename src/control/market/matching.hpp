// Orders by needs in place of an offer, and finds a lease whose supplier has gone another home.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/leases/lease.hpp"
#include "control/scheduling/placer.hpp"
#include "store/database.hpp"

namespace sublet::control::market {

struct Counter {
  const Policy& policy;
  scheduling::Placer& placer;
  const crypto::Sealer& sealer;
};

// Records an order that found no room, once its transaction has been undone.
using Review = std::function<Result<protocol::Shortage>(store::Database&)>;

// Any order, with `offer` or with `needs`. If it fails for want of room, it sets `review`.
Result<leases::Lease> place(Tx& tx, const Counter& counter, const identity::Tenant& tenant,
                            const protocol::LeaseOrder& order, Review& review);

// Others with the same GPUs and class, in any region that it asked for, best first.
Result<std::vector<protocol::Listing>> replacements_for(
    Tx& tx, const leases::Lease& lease, std::optional<Money> max_price = std::nullopt);
// Terminates a lease on a third party's host, and returns the one that takes its place.
Result<leases::Lease> reorder(Tx& tx, const Counter& counter, const leases::Lease& listed,
                              const std::optional<std::string>& offer);

}  // namespace sublet::control::market
