// What a node is told of its volumes, and what comes of its answers.
#pragma once

#include "control/storage/volume.hpp"

namespace sublet::control::storage {

Result<std::vector<protocol::VolumeOrder>> volume_orders(Tx& tx, const Policy& policy,
                                                         const crypto::Sealer& sealer,
                                                         const NodeId& node);

struct VolumeNews {
  Volume volume;
  std::optional<protocol::Failure> failed_move;
};
// Returns those that leases may have been waiting for. It needs the locks of the organisations
// with volumes on the node, and then the node's.
Result<std::vector<VolumeNews>> accept_volumes(Tx& tx, const Policy& policy, const NodeId& node,
                                               std::span<const protocol::VolumeSeen> seen);

Result<int64_t> block_volumes_on(Tx& tx, const NodeId& node);
// For a node that is lost for good. It needs the same locks.
Result<> lose_volumes_on(Tx& tx, const Policy& policy, const NodeId& node);

}  // namespace sublet::control::storage
