// The record of a volume. Its organisation's lock guards it and its copies.
#pragma once

#include "control/leases/fitted.hpp"
#include "control/policy/policy.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::VolumeCopy> = "copies";

namespace sublet::control::storage {

using protocol::CopyKind;
using protocol::CopyReason;
using protocol::CopyState;
using protocol::VolumeClass;
using protocol::VolumeCopy;
using protocol::VolumeState;

struct Volume {
  static constexpr std::string_view kTable = "volumes";
  bool is_block() const { return class_ == VolumeClass::block; }
  bool is_gone() const { return state >= VolumeState::wiped; }
  // It has been handed on, and is whole only on the node that it left.
  bool is_arriving() const { return left_on && state == VolumeState::preparing; }

  VolumeId id;
  OrgId org;
  ProjectId project;
  std::string name;
  VolumeClass class_{};
  std::string region;
  VolumeState state{};
  int64_t size_bytes = 0;
  int64_t delivered_bytes = 0;  // 0 until it has first been ready.
  std::optional<int64_t> used_bytes;
  bool size_is_enforced = false;
  // Where a block volume is. For a shared one, or one of which only backups are left, it is the
  // node that does its work, and any other could take over.
  std::optional<NodeId> node;
  std::optional<NodeId> moving_to;
  std::optional<NodeId> left_on;  // Still has it as it was before a move.
  std::optional<CopyId> source;   // What it is being filled from.
  int64_t rollbacks = 0;
  std::optional<CopyId> rolling_back_to;
  std::optional<std::string> sealed_key;       // Until it is gone.
  std::optional<std::string> sealed_password;  // Until its last backup is gone too.
  std::optional<protocol::BackupSchedule> backups;
  std::optional<Time> next_backup_at;
  int64_t backup_bytes = 0;
  std::optional<std::string> failure;
  Time created_at;
};
SUBLET_RECORD(Volume, id, org, project, name, class_, region, state, size_bytes, delivered_bytes,
              used_bytes, size_is_enforced, node, moving_to, left_on, source, rollbacks,
              rolling_back_to, sealed_key, sealed_password, backups, next_backup_at, backup_bytes,
              failure, created_at)

constexpr std::string_view kLiveVolumes = "state NOT IN ('wiped', 'lost')";

Result<Volume> volume(Tx& tx, const identity::Tenant& tenant, std::string_view reference);
Result<Volume> volume(Tx& tx, const VolumeId& id);
// Locks the tenant's organisation first.
Result<Volume> lock_volume(Tx& tx, const identity::Tenant& tenant, std::string_view reference);
Result<std::vector<VolumeCopy>> copies_of(Tx& tx, const Volume& volume);
// The live leases that have it.
Result<std::vector<protocol::VolumeUser>> users_of(Tx& tx, const Volume& volume);
Result<protocol::Volume> view_of(Tx& tx, const Volume& volume);
Result<> check_ready(const Volume& volume);

// Each leaves it ready where it then is. The backup that carried it is of no further use.
Result<> end_move(Tx& tx, Volume& volume);
Result<> send_back(Tx& tx, Volume& volume);

// Saves it with all that follows from it and its copies: what it is billed for, and what it claims
// of nodes' disks. Its nodes are told.
Result<> file(Tx& tx, const Policy& policy, Volume& volume);

// Whether the organisation may have, and the node has room for, that much more.
Result<> check_allowance(Tx& tx, const Policy& policy, const OrgId& org, int64_t more_bytes);
Result<> check_disk(Tx& tx, const Policy& policy, const NodeId& node, int64_t more_bytes);
// A node that is reporting, and could do the work of a volume that is on none.
Result<std::optional<NodeId>> find_keeper(Tx& tx, const Volume& volume);

}  // namespace sublet::control::storage
