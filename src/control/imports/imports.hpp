// Loads a CSV file whole or not at all. Each adds and changes, and removes nothing.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/imports.hpp"
#include "store/tx.hpp"

namespace sublet::control::imports {

Result<protocol::ImportReport> import_prices(Tx& tx, const BillingPolicy& policy,
                                             const protocol::Import& request);
Result<protocol::ImportReport> import_costs(Tx& tx, const BillingPolicy& policy,
                                            const protocol::Import& request);
Result<protocol::ImportReport> import_inventory(Tx& tx, const BillingPolicy& policy,
                                                const protocol::Import& request);

}  // namespace sublet::control::imports
