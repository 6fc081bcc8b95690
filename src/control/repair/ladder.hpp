// A repair's life: reset, reboot, and then a person, with a validation after each attempt.
#pragma once

#include "control/repair/bay.hpp"

namespace sublet::control::repair {

// Does nothing unless the node has started again since a repair last saw it.
Result<> notice_reboot(Bay& bay);
// That of a task which is no longer wanted is passed over.
Result<> take_result(Bay& bay, const protocol::TaskResult& result);
// Takes each repair as far as it can go now, and files them all. Safe to repeat.
Result<> climb(Bay& bay);

// Locks the node, makes the change, and then climbs.
Result<> work_on(Tx& tx, const Policy& policy, const NodeId& node,
                 const std::function<Result<>(Bay&)>& change = {});

// Of a GPU that its node no longer shows: closes its repair, and forgets the card.
Result<> write_off(Bay& bay, Repair& repair, protocol::RepairOutcome outcome,
                   std::string_view message);

}  // namespace sublet::control::repair
