// Snapshots, which lie beside their volume, and backups, which outlive it and its node.
#pragma once

#include "control/storage/volume.hpp"
#include "store/database.hpp"

namespace sublet::control::storage {

Result<VolumeCopy> copy(Tx& tx, const identity::Tenant& tenant, std::string_view id);
Result<> check_can_back_up(const Policy& policy, const Volume& volume);
// Fails while a volume is being filled from it.
Result<> check_unused(Tx& tx, const VolumeCopy& copy);

// The caller files the volume.
Result<VolumeCopy> add_copy(Tx& tx, const Volume& volume, CopyKind kind, CopyReason reason);
Result<> expire_backups(Tx& tx, const Volume& volume);

Result<VolumeCopy> request_copy(Tx& tx, const Policy& policy, Volume& volume, CopyKind kind);
Result<VolumeCopy> remove_copy(Tx& tx, const Policy& policy, VolumeCopy copy);
// Puts a block volume back as it was at the snapshot.
Result<Volume> roll_back(Tx& tx, const Policy& policy, const VolumeCopy& snapshot);

// Starts the backups that are due. Where a node is silent, it calls back the volumes that were
// moving there, and finds other nodes for its work.
Result<> tend_volumes(store::Database& database, const Policy& policy);

}  // namespace sublet::control::storage
