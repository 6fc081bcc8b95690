// Takes in what a node has observed.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::lifecycle {

// A node is believed only about its own leases.
Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const protocol::Report& report, std::string_view seen_from);
Result<> accept_output(Tx& tx, const Policy& policy, const NodeId& node,
                       const protocol::PodOutput& output);

}  // namespace sublet::control::lifecycle
