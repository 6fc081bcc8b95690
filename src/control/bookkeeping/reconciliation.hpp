// Compares a day's bill with the capacity accounts. The bill comes from nodes' evidence and the
// accounts from leases' states, so neither is a copy of the other.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/capacity.hpp"
#include "store/database.hpp"
#include "store/paging.hpp"

namespace sublet::control::bookkeeping {

// Replaces any earlier result for that day, and tells the staff of new findings.
Result<protocol::Reconciliation> reconcile(store::Database& database, const Policy& policy,
                                           std::optional<Time> day);

// The day after the last that was reconciled whole, once its evidence has had time to arrive.
Result<std::optional<Time>> day_to_reconcile(Tx& tx, const BillingPolicy& policy);
Result<store::PageOf<protocol::Reconciliation>> reconciliations(Tx& tx,
                                                                const store::PageRequest& page);

}  // namespace sublet::control::bookkeeping
