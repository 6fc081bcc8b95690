// What an organisation has used, and what it has left.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/billing.hpp"

namespace sublet::control::metering {

// The wallet less usage that is covered but not yet cut.
Result<Money> available(Tx& tx, const OrgId& org);
Result<protocol::Balance> balance(Tx& tx, const BillingPolicy& policy, const OrgId& org);
Result<protocol::Usage> usage(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query);

// The query with its defaults filled in, in whole seconds.
Result<std::pair<Time, Time>> period_of(const protocol::UsageQuery& query, Time now);
// A line for each lease on each day.
Result<std::string> usage_csv(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query);

}  // namespace sublet::control::metering
