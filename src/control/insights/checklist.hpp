// The questions to settle before a launch, answered from the configuration and the fleet.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/servers.hpp"
#include "store/tx.hpp"

namespace sublet::control::insights {

Result<protocol::Checklist> launch_checklist(Tx& tx, const Policy& policy, bool takes_cards);

}  // namespace sublet::control::insights
