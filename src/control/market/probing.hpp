// The server's own look at suppliers' nodes. Time in which it cannot reach one is not billed,
// whatever the node says.
#pragma once

#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::market {

struct ProbeTarget {
  NodeId node;
  std::optional<Endpoint> address;  // With none, it is reached as the relay reaches it.
};
// For each, how long its answer took.
using Prober = std::function<std::vector<std::optional<Duration>>(std::span<const ProbeTarget>)>;

Result<> begin_probing(Tx& tx, const NodeId& node);
// Returns whether any was due.
Result<bool> probe_nodes(store::Database& database, const Policy& policy, const Prober& prober);

}  // namespace sublet::control::market
