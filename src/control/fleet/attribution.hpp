// Each card's memory-time, busy time and energy by user, summed by the hour. No bill rests on it.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/attribution.hpp"

namespace sublet::control::fleet {

// Counts the time since the node's last readings, unless it was silent. Needs the node's lock.
Result<> record_readings(Tx& tx, const FleetPolicy& policy, const NodeId& node,
                         const std::vector<protocol::CardReading>& cards);
Result<protocol::Attribution> attribution_of(Tx& tx, const NodeId& node,
                                             const protocol::AttributionQuery& query);
// Over the nodes that are reporting, as last read.
Result<std::map<protocol::PartKind, int64_t>> memory_by_kind(Tx& tx);
Result<> forget_old_attribution(Tx& tx, const FleetPolicy& policy);

}  // namespace sublet::control::fleet
