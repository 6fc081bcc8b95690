// Holds a supplier's node to what was claimed for it, before it is sold. These stand in front of
// the repair shop's own two calls, for every node.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::market {

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node);
Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const protocol::Report& report, std::string_view seen_from);

// It is off sale until it has passed. Any repair that waits for a person is taken as mended.
Result<> verify_again(Tx& tx, const Policy& policy, const NodeId& node);

}  // namespace sublet::control::market
