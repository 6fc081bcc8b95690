// What a node is to run, with what its repairs ask of it.
#pragma once

#include "base/crypto.hpp"
#include "control/fleet/nodes.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::repair {

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node);

}  // namespace sublet::control::repair
