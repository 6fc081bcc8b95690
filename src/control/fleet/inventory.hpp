// What nodes report of themselves: their GPUs, and workloads that no lease accounts for.
#pragma once

#include "control/fleet/nodes.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::fleet {

struct Gpu {
  static constexpr std::string_view kTable = "gpus";
  std::string uuid;
  NodeId node;
  protocol::GpuFacts facts;
  bool present = true;
  bool busy = false;  // Something is on it, other than the shares that belong there.

  bool operator==(const Gpu&) const = default;
};
SUBLET_RECORD(Gpu, uuid, node, facts, present, busy)

// Of the nodes whose ids lie in the range, both ends included. Each node's are in its own order.
Result<std::vector<Gpu>> gpus_of(Tx& tx, const NodeId& first, const NodeId& last);
// Of one of the node's cards of that model, or 0 if it has none.
Result<int64_t> memory_of_model(Tx& tx, const NodeId& node, std::string_view model);

// Records the node's side of a report, and saves the node. Needs the node's lock.
Result<> record_inventory(Tx& tx, Node& node, const protocol::Report& report,
                          std::string_view seen_from);

// Of a GPU that its node no longer shows. Needs the node's lock.
Result<> forget_gpu(Tx& tx, const NodeId& node, const std::string& uuid);

struct Stray {
  static constexpr std::string_view kTable = "strays";
  NodeId node;
  LeaseId lease;
  bool condemned = false;  // The agent is told to wipe it.
};
SUBLET_RECORD(Stray, node, lease, condemned)

// For a node whose parts the operator has changed.
Result<> keep_only_gpus(Tx& tx, const NodeId& node, std::span<const protocol::GpuFacts> gpus);

Result<std::vector<Stray>> strays_on(Tx& tx, const NodeId& node);
// Makes the node's list exactly `reported`, keeping what was known of each.
Result<> record_strays(Tx& tx, const NodeId& node, std::span<const LeaseId> reported);
Result<> condemn_stray(Tx& tx, const NodeId& node, std::string_view lease);

}  // namespace sublet::control::fleet
