// Serves the queue, and keeps nodes for the orders that must wait so that small ones cannot starve
// them.
#pragma once

#include "control/scheduling/placer.hpp"
#include "store/database.hpp"

namespace sublet::control::scheduling {

constexpr std::string_view kScheduleTopic = "schedule";

// Places the one-node orders at the head of the queue that have room, so that a newcomer cannot
// take what has just come free. Needs the placement lock. It locks `orgs`, the parties to the new
// order, in one pass with the queue's, so call it before any other organisation or node is locked.
Result<> serve_before_newcomer(Tx& tx, const Policy& policy, Placer& placer, std::set<OrgId> orgs);

// Places every order that has room, and chooses the nodes that are kept for the others. Returns
// whether it changed anything.
Result<bool> work_the_queue(store::Database& database, const Policy& policy, Placer& placer);

}  // namespace sublet::control::scheduling
