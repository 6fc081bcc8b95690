// The life of a fixed term: bought, started, extended, renewed and ended. Each takes a locked
// lease; those that save it take its leader, and do the same to all its members.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Adds a term at the offer's price of today. The caller checks that it is affordable, and saves.
Result<> add_term(Tx& tx, leases::Lease& lease, protocol::Term term);
// The same for a lease's first term, from a time that is set beforehand; to `end` if one is given.
Result<> book_term(Tx& tx, const Policy& policy, leases::Lease& lease, protocol::Term term,
                   Time start, std::optional<Time> end);
// At hand-over. If it is so late that it would run into a reservation, it is cut short. The caller
// saves.
void start_term(const Policy& policy, leases::Lease& lease, Time now,
                std::optional<Time> latest_end);

// Of a term that is running. It changes nothing if it is refused.
Result<> extend(Tx& tx, const Policy& policy, leases::Lease& lease,
                std::optional<protocol::Term> term);
Result<> set_renewal(Tx& tx, const Policy& policy, leases::Lease& lease, bool auto_renew);
// At its owner's request, and so with the fee for ending a term early.
Result<> terminate(Tx& tx, const Policy& policy, leases::Lease& lease, bool accepts_fee);

// Reminds, renews or ends. Call it when the rental's `next_at` has come.
Result<> keep_term(Tx& tx, const Policy& policy, leases::Lease& lease);

// The terms that the lease's offer has on sale to its owner now.
Result<std::vector<protocol::RentalPeriod>> terms_on_sale(Tx& tx, const leases::Lease& lease);

}  // namespace sublet::control::lifecycle
