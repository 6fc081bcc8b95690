// Approving, suspending and resuming an organisation. Each is safe to repeat.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

Result<protocol::Organisation> approve(Tx& tx, const OrgId& org);
// Stops every lease and its bill. Disks are kept for as long as the suspension lasts.
Result<protocol::Organisation> suspend(Tx& tx, const Policy& policy, const OrgId& org,
                                       std::string_view reason);
// Its leases stay stopped, and their disks are kept for the usual time from now.
Result<protocol::Organisation> resume(Tx& tx, const Policy& policy, const OrgId& org);

}  // namespace sublet::control::lifecycle
