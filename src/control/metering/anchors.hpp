// Ties each boot's monotonic clock to the server's clock, so that no node's date is trusted.
#pragma once

#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::metering {

// Takes a reading from a report that has just arrived.
Result<> anchor(Tx& tx, const NodeId& node, const protocol::Report& report);
// The server's time at which that boot's clock read zero, if the boot ever reported.
Result<std::optional<Time>> zero_of(Tx& tx, const NodeId& node, const std::string& boot);

}  // namespace sublet::control::metering
