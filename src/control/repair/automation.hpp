// The breaker. While it is open, parts still go off sale and are still validated, but nothing is
// paused, reset, rebooted or moved unless a person says so.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/repairs.hpp"
#include "store/tx.hpp"

namespace sublet::control::repair {

constexpr std::string_view kRepairTopic = "repair";

Result<protocol::Automation> automation(Tx& tx);
// Faults from before a resumption no longer count toward a halt.
Result<protocol::Automation> set_halted(Tx& tx, bool halted, const std::string& reason);
// Call it when a fault has opened a repair.
Result<> halt_if_too_many(Tx& tx, const RepairPolicy& policy);

}  // namespace sublet::control::repair
