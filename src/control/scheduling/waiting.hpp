// Serves the queue, and keeps nodes for the orders that must wait so that small ones cannot starve
// them.
#pragma once

#include "control/scheduling/placer.hpp"
#include "store/database.hpp"

namespace sublet::control::scheduling {

constexpr std::string_view kScheduleTopic = "schedule";

// Returns the queue, having locked its organisations in one pass with `orgs`, the parties to a new
// order. Call it under the placement lock, before any other organisation or node is locked.
Result<std::vector<leases::Lease>> lock_queue_and(Tx& tx, std::set<OrgId> orgs);

// Takes those locks, and places the one-node orders at the head of the queue that have room, so
// that a newcomer cannot take what has just come free.
Result<> serve_before_newcomer(Tx& tx, const Policy& policy, Placer& placer, std::set<OrgId> orgs);

// Places every order that has room, and chooses the nodes that are kept for the others. Returns
// whether it changed anything.
Result<bool> work_the_queue(store::Database& database, const Policy& policy, Placer& placer);

}  // namespace sublet::control::scheduling
