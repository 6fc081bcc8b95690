// Takes in what a node has observed.
#pragma once

#include "control/lifecycle/node_changes.hpp"
#include "control/policy/policy.hpp"
#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::lifecycle {

// A node is believed only about its own leases. `triage` is called once a new report has been
// recorded, and before the node's room is filed.
Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const protocol::Report& report, std::string_view seen_from,
                                        const std::function<Result<>(Tenancy&)>& triage);
Result<> accept_output(Tx& tx, const Policy& policy, const NodeId& node,
                       const protocol::PodOutput& output);

}  // namespace sublet::control::lifecycle
