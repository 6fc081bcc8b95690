// Credit and fees that staff put on an account by hand.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/billing.hpp"
#include "store/tx.hpp"

namespace sublet::control::billing {

Result<protocol::Credit> post_credit(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                     const protocol::NewCredit& request);
// It goes under the default project.
Result<protocol::Credit> post_fee(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                  const protocol::Fee& fee);

}  // namespace sublet::control::billing
