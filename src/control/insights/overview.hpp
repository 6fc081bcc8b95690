// The operator's view of the whole cloud. It reads any table, and writes none.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/attribution.hpp"
#include "protocol/fleet.hpp"
#include "protocol/storefront.hpp"
#include "store/paging.hpp"

namespace sublet::control::insights {

Result<protocol::Overview> overview(Tx& tx, const Policy& policy);
// Four queries, however many nodes the page has.
Result<protocol::Page<protocol::MapNode>> fleet_map(Tx& tx, const Policy& policy,
                                                    const std::optional<std::string>& search,
                                                    const store::PageRequest& page);

// With the names of the leases and their owners.
Result<protocol::Attribution> attribution(Tx& tx, const NodeId& node,
                                          const protocol::AttributionQuery& query);

}  // namespace sublet::control::insights
