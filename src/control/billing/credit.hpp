// Prepaid credit.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/billing.hpp"
#include "store/tx.hpp"

namespace sublet::control::billing {

Result<protocol::Credit> post_credit(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                     const protocol::NewCredit& request);

}  // namespace sublet::control::billing
