// Volumes, and their snapshots and backups, on the wire.
#pragma once

#include "protocol/fittings.hpp"

namespace sublet::protocol {

SUBLET_ENUM(VolumeState, unplaced, preparing, ready, moving, failed, wiping, wiped, lost)
SUBLET_ENUM(CopyKind, snapshot, backup)
SUBLET_ENUM(CopyState, pending, ready, failed, deleting)
SUBLET_ENUM(CopyReason, requested, scheduled, move)

struct BackupSchedule {
  Duration every{};
  int64_t keep = 0;

  static constexpr Note kNotes[] = {{"keep", "So many scheduled backups are kept, from 1 to 64."}};
};
SUBLET_RECORD(BackupSchedule, every, keep)

struct NewVolume {
  std::string name;
  std::optional<int64_t> size_bytes;
  std::optional<VolumeClass> class_;
  std::optional<CopyId> from;
  std::optional<BackupSchedule> backups;
  std::optional<std::string> project;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"size_bytes",
       "At least 64 MiB, and rounded up to a MiB. With `from`, the copy's unless given."},
      {"class_", "`block` unless given."},
      {"from", "A snapshot to clone, or a backup to restore."},
      kProjectNote,
      kRegionNote};
};
SUBLET_RECORD(NewVolume, name, size_bytes, class_, from, backups, project, region)

struct VolumeChange {
  std::optional<int64_t> size_bytes;
  std::optional<BackupSchedule> backups;
  bool stop_backups = false;

  static constexpr Note kNotes[] = {{"size_bytes", "A volume grows, and never shrinks."}};
};
SUBLET_RECORD(VolumeChange, size_bytes, backups, stop_backups)

struct VolumeUser {
  LeaseId lease;
  std::string name;
  std::string path;
};
SUBLET_RECORD(VolumeUser, lease, name, path)

struct Volume {
  VolumeId id;
  OrgId org;
  ProjectId project;
  std::string name;
  VolumeClass class_{};
  std::string region;
  VolumeState state{};
  int64_t size_bytes = 0;
  int64_t delivered_bytes = 0;
  std::optional<int64_t> used_bytes;
  bool size_is_enforced = false;
  std::optional<NodeId> node;
  std::vector<VolumeUser> leases;
  std::optional<BackupSchedule> backups;
  std::optional<Time> next_backup_at;
  int64_t backup_bytes = 0;
  std::optional<std::string> failure;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"state",
       "A block volume is `unplaced`, and free, until the first lease that has it starts."},
      {"delivered_bytes", "What is billed. It is below `size_bytes` until a growth is done."},
      {"used_bytes", "As last measured, to the nearest MiB."},
      {"node", "Where a block volume is."},
      {"backup_bytes", "What all its backups take up together."},
      {"failure", "Why the last thing that was asked of it failed."}};
};
SUBLET_RECORD(Volume, id, org, project, name, class_, region, state, size_bytes, delivered_bytes,
              used_bytes, size_is_enforced, node, leases, backups, next_backup_at, backup_bytes,
              failure, created_at)

struct VolumeCopy {
  CopyId id;
  OrgId org;
  ProjectId project;
  VolumeId volume;
  std::string volume_name;
  CopyKind kind{};
  CopyReason reason{};
  CopyState state{};
  int64_t size_bytes = 0;
  int64_t stored_bytes = 0;
  std::optional<std::string> failure;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"size_bytes", "The volume's size at the time."},
      {"stored_bytes", "What a block volume's snapshot takes up, and is billed for."}};
};
SUBLET_RECORD(VolumeCopy, id, org, project, volume, volume_name, kind, reason, state, size_bytes,
              stored_bytes, failure, created_at)

struct CopyQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<VolumeId> volume;
  std::optional<CopyKind> kind;
  std::optional<std::string> org;
};
SUBLET_RECORD(CopyQuery, after, limit, newest_first, volume, kind, org)

struct LeaseVolumes {
  std::vector<MountRequest> volumes;

  static constexpr Note kNotes[] = {{"volumes", "Up to 8. They replace those that it has."}};
};
SUBLET_RECORD(LeaseVolumes, volumes)

}  // namespace sublet::protocol
