// A lease as its owner sees it.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

Result<protocol::Lease> view_of(Tx& tx, const Policy& policy, const leases::Lease& lease);

}  // namespace sublet::control::lifecycle
