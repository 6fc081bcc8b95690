#include "control/storage/volumes.hpp"

#include "base/wording.hpp"
#include "control/fleet/nodes.hpp"
#include "control/identity/owned.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/metering/holdings.hpp"
#include "control/storage/copies.hpp"

namespace sublet::control::storage {
namespace {

constexpr int64_t kMostVolumes = 200;
constexpr int64_t kSmallest = 64 * kMiB, kLargest = int64_t{1} << 50;
// A file on ext4 is smaller than 16 TiB.
constexpr int64_t kLargestBlock = int64_t{15} * 1024 * kGiB;

// Checks all that growing to that size needs, and returns it in whole MiB.
Result<int64_t> grown_size(Tx& tx, const Policy& policy, const Volume& volume, int64_t asked) {
  const int64_t most = volume.is_block() ? kLargestBlock : kLargest;
  if (asked < volume.size_bytes)
    return fail(
        ErrorKind::invalid, "cannot_shrink",
        "size_bytes: {} has {}, and a volume cannot shrink; copy its files to a smaller one",
        volume.name, describe_size(volume.size_bytes));
  if (asked < kSmallest || asked > most)
    return invalid("size_bytes: use {} to {}", describe_size(kSmallest), describe_size(most));
  const int64_t size = (asked + kMiB - 1) / kMiB * kMiB, more = size - volume.size_bytes;
  if (more == 0) return size;
  TRY(check_allowance(tx, policy, volume.org, more));
  TRY(metering::check_credit_for(tx, volume.org,
                                 volume.is_block() ? protocol::ServiceKind::block_volumes
                                                   : protocol::ServiceKind::shared_files));
  if (volume.is_block() && volume.node) TRY(check_disk(tx, policy, *volume.node, more));
  return size;
}

Result<> set_schedule(Tx& tx, const Policy& policy, Volume& volume,
                      const protocol::BackupSchedule& schedule) {
  TRY(check_can_back_up(policy, volume));
  if (schedule.every < policy.storage.least_backup_interval || schedule.every > 366 * 24h)
    return invalid("backups.every: use from {} to a year",
                   in_words(policy.storage.least_backup_interval));
  if (schedule.keep < 1 || schedule.keep > 64) return invalid("backups.keep: use 1 to 64");
  volume.backups = schedule;
  volume.next_backup_at = tx.now() + schedule.every;
  return {};
}

// A clone is made beside its snapshot. A backup is restored wherever its first lease goes.
Result<int64_t> take_source(Tx& tx, Volume& made, const protocol::NewVolume& request) {
  const VolumeCopy source =
      TRY(copy(tx, {made.org, std::vector{made.project}}, request.from->text()));
  if (source.state != CopyState::ready || source.reason == CopyReason::move)
    return fail(ErrorKind::conflict, "wrong_state", "{} is not ready to be copied from", source.id);
  const Volume original = TRY(volume(tx, source.volume));
  if (request.class_.value_or(original.class_) != original.class_)
    return invalid("it is of a {} volume, and so is what is made from it",
                   name_of(original.class_));
  if (request.size_bytes.value_or(source.size_bytes) < source.size_bytes)
    return invalid("it is of a volume of {}, so give at least that size",
                   describe_size(source.size_bytes));
  made.class_ = original.class_;
  made.source = source.id;
  if (source.kind == CopyKind::snapshot) {
    if (request.region.value_or(original.region) != original.region)
      return invalid("a snapshot is cloned in its own region, which is {}", original.region);
    made.node = original.node;
  }
  if (!request.region) made.region = original.region;
  return request.size_bytes.value_or(source.size_bytes);
}

}  // namespace

Result<Volume> create_volume(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                             const identity::Tenant& tenant, const protocol::NewVolume& request) {
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_addition(tx, tenant.org, Volume::kTable, "volume", request.name, kMostVolumes,
                               kLiveVolumes));
  if (!request.size_bytes && !request.from)
    return fail(ErrorKind::invalid, "missing_field", "size_bytes: give it, or `from`");
  Volume made{.id = tx.new_id<VolumeId>(),
              .org = tenant.org,
              .project = TRY(identity::project(tx, tenant, request.project)).id,
              .name = request.name,
              .class_ = request.class_.value_or(VolumeClass::block),
              .created_at = tx.now()};
  if (request.region || !request.from) made.region = TRY(fleet::region_for(tx, request.region));
  const int64_t size =
      request.from ? TRY(about("from", take_source(tx, made, request))) : *request.size_bytes;
  made.size_bytes = TRY(grown_size(tx, policy, made, std::max<int64_t>(size, 1)));
  if (request.backups) TRY(set_schedule(tx, policy, made, *request.backups));
  if (made.is_block()) {
    // The size of an AES-256-XTS key.
    made.sealed_key = sealer.seal(crypto::to_base64(tx.random().bytes(64)), tx.random());
    made.sealed_password = sealer.seal(tx.random().token(52), tx.random());
  } else {
    made.node = TRY(find_keeper(tx, made));
    if (!made.node)
      return fail(ErrorKind::conflict, "not_available",
                  "region {} has no shared files; ask the operator", made.region);
  }
  made.state = made.node ? VolumeState::preparing : VolumeState::unplaced;
  TRY(tx.insert(made));
  TRY(file(tx, policy, made));
  return made;
}

Result<> change_volume(Tx& tx, const Policy& policy, Volume& volume,
                       const protocol::VolumeChange& change) {
  if (volume.state != VolumeState::unplaced) TRY(check_ready(volume));
  if (change.backups && change.stop_backups)
    return invalid("stop_backups: give it or `backups`, and not both");
  if (change.size_bytes) {
    // Room has been kept for it, at its present size, where the lease will run.
    for (const protocol::VolumeUser& user : TRY(users_of(tx, volume))) {
      if (volume.is_block() && TRY(leases::find(tx, user.lease))->needs.volume_bytes > 0)
        return fail(
            ErrorKind::conflict, "wrong_state",
            "lease {} is waiting for a volume to come to its node; grow {} once it has started",
            user.name, volume.name);
    }
    volume.size_bytes = TRY(grown_size(tx, policy, volume, *change.size_bytes));
  }
  if (change.backups) TRY(set_schedule(tx, policy, volume, *change.backups));
  if (change.stop_backups) {
    volume.backups.reset();
    volume.next_backup_at.reset();
  }
  return file(tx, policy, volume);
}

Result<> remove_volume(Tx& tx, const Policy& policy, Volume& volume) {
  if (volume.state == VolumeState::lost) {
    volume.state = VolumeState::wiped;
    return file(tx, policy, volume);
  }
  if (volume.state >= VolumeState::wiping) return {};
  if (const auto users = TRY(users_of(tx, volume)); !users.empty())
    return fail(ErrorKind::conflict, "volume_attached",
                "{} is attached to lease {}; terminate that, or stop it and detach the volume",
                volume.name, users.front().name);
  if (volume.moving_to || volume.is_arriving())
    return fail(ErrorKind::conflict, "wrong_state",
                "{} is moving between nodes; try again when that is done", volume.name);
  volume.rolling_back_to.reset();
  TRY(tx.update(volume));
  for (VolumeCopy& each : TRY(copies_of(tx, volume))) {
    if (each.kind == CopyKind::snapshot) TRY(check_unused(tx, each));
    if (each.kind == CopyKind::backup && each.state != CopyState::pending) continue;
    each.state = CopyState::deleting;
    TRY(tx.update(each));
  }
  if (!volume.node) return write_off(tx, policy, volume, VolumeState::wiped, {});
  volume.state = VolumeState::wiping;
  return file(tx, policy, volume);
}

Result<> write_off(Tx& tx, const Policy& policy, Volume& volume, VolumeState state,
                   std::vector<protocol::Erasure> erasures) {
  TRY(tx.execute("DELETE FROM copies WHERE volume = ? AND kind = 'snapshot'", volume.id));
  TRY(tx.execute("UPDATE copies SET state = 'deleting' WHERE volume = ? AND state = 'pending'",
                 volume.id));
  if (volume.sealed_key)
    erasures.push_back(
        {"Its encryption key",
         "Deleted from the server's database, which was the only place where it was stored. "
         "The operator's backups of that database keep it until they expire."});
  volume.state = state;
  volume.used_bytes.reset();
  TRY(leases::record_wipe(tx, {.subject = volume.id.text(),
                               .name = volume.name,
                               .org = volume.org,
                               .project = volume.project,
                               .erasures = std::move(erasures)}));
  return file(tx, policy, volume);
}

}  // namespace sublet::control::storage
