// Most reports say nothing new but that time has passed. In a fleet so large that it reports
// seldom, only every fourth of those is gone through in full.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::fleet {

// If it is one, the node is noted as heard from, and only what is measured remains to be taken in.
// Needs the node's lock.
Result<bool> take_if_a_repeat(Tx& tx, const FleetPolicy& policy, Node& node,
                              const protocol::Report& report, std::string_view seen_from);

}  // namespace sublet::control::fleet
