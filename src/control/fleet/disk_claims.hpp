// The parts of nodes' disks that volumes and their snapshots have. Only a confirmed wipe frees one.
#pragma once

#include "base/ids.hpp"
#include "store/tx.hpp"

namespace sublet::control::fleet {

struct DiskClaim {
  static constexpr std::string_view kTable = "disk_claims";

  std::string id;
  NodeId node;
  int64_t bytes = 0;
};
SUBLET_RECORD(DiskClaim, id, node, bytes)

// Replaces the owner's claim on that node; 0 drops it. Needs the node's lock.
Result<> claim_disk(Tx& tx, const NodeId& node, std::string_view owner, int64_t bytes);

}  // namespace sublet::control::fleet
