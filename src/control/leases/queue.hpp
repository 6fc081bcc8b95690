// The order in which queued leases are served.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

// Their leaders. For each GPU model, every organisation's oldest comes before anybody's second.
Result<std::vector<Lease>> queue(Tx& tx);
// From 1, among those for the same GPU model.
Result<int64_t> place_in_queue(Tx& tx, const Lease& lease);

}  // namespace sublet::control::leases
