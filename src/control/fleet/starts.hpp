// How leases' starts have gone on each node. An organisation counts once a day for each outcome, so
// that no one customer can make or break a node's record.
#pragma once

#include "base/ids.hpp"
#include "planning/reliability.hpp"
#include "store/tx.hpp"

namespace sublet::control::fleet {

SUBLET_ENUM(StartOutcome, delivered, failed, dead_on_arrival)

// Needs the node's lock. Its reliability is then worked out again.
Result<> record_start(Tx& tx, const NodeId& node, const OrgId& buyer, StartOutcome outcome);
// Only the counts of starts.
Result<planning::TrackRecord> starts_on(Tx& tx, const NodeId& node);
Result<> rate_by(Tx& tx, const NodeId& node, Time when);
Result<> forget_old_starts(Tx& tx);

}  // namespace sublet::control::fleet
