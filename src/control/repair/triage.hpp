// Turns what a node reports into repairs, or into word to the tenant whose program was at fault.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::repair {

// Takes in all of a report. A part goes off sale in the transaction that first hears of its fault.
Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const protocol::Report& report, std::string_view seen_from);

}  // namespace sublet::control::repair
