// The receipt of each run: the checks that its GPUs passed before the meter opened.
#pragma once

#include "control/leases/lease.hpp"
#include "protocol/faults.hpp"

namespace sublet::control::leases {

// A repeat changes nothing.
Result<> record_hand_over(Tx& tx, protocol::HandOver receipt);

// The newest 100, with those of its members.
Result<std::vector<protocol::HandOver>> hand_overs_of(Tx& tx, const Lease& lease);

}  // namespace sublet::control::leases
