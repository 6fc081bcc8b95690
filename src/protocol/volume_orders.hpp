// What the server tells a node of the volumes that it keeps, and what the node says of them.
#pragma once

#include "protocol/volumes.hpp"
#include "protocol/wipes.hpp"

namespace sublet::protocol {

// A bucket, and a folder in it if need be, beneath which each volume has a restic repository.
struct BackupStore {
  std::string url;
  std::string access_key;
  std::string secret_key;
  std::optional<std::string> region;
};
SUBLET_RECORD(BackupStore, url, access_key, secret_key, region)

struct CopyOrder {
  CopyId id;
  CopyKind kind{};
  bool remove = false;
  bool at_rest = false;  // No pod can have the volume meanwhile.
};
SUBLET_RECORD(CopyOrder, id, kind, remove, at_rest)

struct VolumeSource {
  VolumeId volume;
  CopyId copy;
  CopyKind kind{};
  std::string secret;  // That volume's key for a snapshot, and its password for a backup.
};
SUBLET_RECORD(VolumeSource, volume, copy, kind, secret)

struct Rollback {
  int64_t number = 0;  // Counts them, so that none is done twice.
  CopyId snapshot;
};
SUBLET_RECORD(Rollback, number, snapshot)

struct VolumeOrder {
  VolumeId id;
  VolumeClass class_{};
  bool wipe = false;
  bool exists = false;  // It has been ready here, so it must not be made from nothing.
  int64_t size_bytes = 0;
  std::string key;       // Base64.
  std::string password;  // Of its backups.
  std::optional<VolumeSource> source;
  std::optional<Rollback> rollback;
  std::vector<CopyOrder> copies;  // Those that are to be made or removed.
  std::optional<BackupStore> store;
};
SUBLET_RECORD(VolumeOrder, id, class_, wipe, exists, size_bytes, key, password, source, rollback,
              copies, store)

struct CopyResult {
  bool operator==(const CopyResult&) const = default;

  CopyId id;
  bool removed = false;
  std::optional<std::string> failure;
  int64_t bytes = 0;  // Of a snapshot, or of all the volume's backups.
};
SUBLET_RECORD(CopyResult, id, removed, failure, bytes)

struct VolumeSeen {
  bool operator==(const VolumeSeen&) const = default;

  VolumeId id;
  VolumeState state{};  // `preparing`, `ready`, `failed`, `wiping` or `wiped`.
  int64_t size_bytes = 0;
  std::optional<int64_t> used_bytes;
  bool size_is_enforced = false;
  int64_t rollbacks = 0;
  std::optional<std::string> failure;
  std::vector<CopyResult> copies;
  std::vector<Erasure> erasures;
};
SUBLET_RECORD(VolumeSeen, id, state, size_bytes, used_bytes, size_is_enforced, rollbacks, failure,
              copies, erasures)

}  // namespace sublet::protocol
