// Making, growing and deleting volumes.
#pragma once

#include "control/storage/volume.hpp"

namespace sublet::control::storage {

Result<Volume> create_volume(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                             const identity::Tenant& tenant, const protocol::NewVolume& request);
Result<> change_volume(Tx& tx, const Policy& policy, Volume& volume,
                       const protocol::VolumeChange& change);
// Its snapshots go with it, and its backups stay.
Result<> remove_volume(Tx& tx, const Policy& policy, Volume& volume);
// Records that it is gone, with a receipt that ends with its key.
Result<> write_off(Tx& tx, const Policy& policy, Volume& volume, VolumeState state,
                   std::vector<protocol::Erasure> erasures);

}  // namespace sublet::control::storage
