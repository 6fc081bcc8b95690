// What an organisation has been charged over a period, invoiced or not.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/billing.hpp"
#include "protocol/invoices.hpp"

namespace sublet::control::metering {

// The query with its defaults filled in, in whole seconds.
Result<std::pair<Time, Time>> period_of(const protocol::UsageQuery& query, Time now);

// For each day and each line, in the order of the days, with `from` at the day's start. GPU time
// is cut to the period. Any other charge counts where it began.
Result<std::vector<protocol::InvoiceLine>> daily_charges(Tx& tx, const identity::Tenant& tenant,
                                                         Time from, Time to);

Result<protocol::Usage> usage(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query);
// A row for each line on each day.
Result<std::string> usage_csv(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query);

}  // namespace sublet::control::metering
