// Windows in which a node is not sold and runs no leases. A drain is a window with no end.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/schedule.hpp"

namespace sublet::control::scheduling {

Result<protocol::Maintenance> plan_maintenance(Tx& tx, const Policy& policy, const NodeId& node,
                                               const protocol::NewMaintenance& window);
// Cordons the node at once. It replaces an earlier drain.
Result<protocol::Maintenance> drain(Tx& tx, const Policy& policy, const NodeId& node,
                                    const protocol::Drain& how);
// These withdraw the notice that leases were given. Those that were stopped stay so.
Result<> cancel_maintenance(Tx& tx, const Policy& policy, std::string_view id);
Result<> end_drain(Tx& tx, const NodeId& node);

// Those that are not over.
Result<store::PageOf<protocol::Maintenance>> maintenance(Tx& tx, const store::PageRequest& page);

}  // namespace sublet::control::scheduling
