// What each node should be running.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::lifecycle {

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node);

// Tells the nodes that run an organisation's pods that its SSH keys, or what they may reach, have
// changed.
Result<> announce_access(Tx& tx, const OrgId& org);

}  // namespace sublet::control::lifecycle
