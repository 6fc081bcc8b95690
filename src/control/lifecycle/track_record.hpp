// Writes down what a lease's start says of its node. Each takes a locked lease.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::lifecycle {

Result<> note_hand_over(Tx& tx, const leases::Lease& lease);
// Both go by its `failure`, and leave out what its owner may have caused.
Result<> note_failed_start(Tx& tx, const leases::Lease& lease);
Result<> note_fault(Tx& tx, const leases::Lease& lease);

}  // namespace sublet::control::lifecycle
