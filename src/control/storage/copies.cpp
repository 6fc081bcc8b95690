#include "control/storage/copies.hpp"

#include "control/identity/owned.hpp"
#include "control/metering/holdings.hpp"

namespace sublet::control::storage {
namespace {

constexpr int64_t kMostSnapshots = 16, kMostBackups = 128;

Result<> start_scheduled(Tx& tx, const Policy& policy, Volume volume) {
  if (!volume.backups || volume.next_backup_at > tx.now()) return {};
  volume.next_backup_at = tx.now() + volume.backups->every;
  const bool is_under_way =
      std::ranges::any_of(TRY(copies_of(tx, volume)), [](const VolumeCopy& each) {
        return each.kind == CopyKind::backup && each.state == CopyState::pending;
      });
  if (!is_under_way && check_ready(volume) && check_can_back_up(policy, volume))
    TRY(add_copy(tx, volume, CopyKind::backup, CopyReason::scheduled));
  return file(tx, policy, volume);
}

Result<> hand_on(Tx& tx, const Policy& policy, Volume volume) {
  const auto keeper = TRY(find_keeper(tx, volume));
  if (!keeper || !volume.node) return {};
  volume.node = keeper;
  return file(tx, policy, volume);
}

Result<> recall(Tx& tx, const Policy& policy, Volume volume) {
  if (!volume.is_arriving()) return {};
  TRY(send_back(tx, volume));
  return file(tx, policy, volume);
}

}  // namespace

Result<VolumeCopy> copy(Tx& tx, const identity::Tenant& tenant, std::string_view id) {
  return identity::owned<VolumeCopy>(tx, tenant, "snapshot or backup", id, "id");
}

Result<> check_can_back_up(const Policy& policy, const Volume& volume) {
  if (!volume.is_block())
    return invalid(
        "only block volumes are backed up; `sublet storage classes` says what covers shared files");
  if (policy.storage.backups) return {};
  return fail(ErrorKind::conflict, "not_available",
              "this cloud has nowhere to keep backups; ask the operator");
}

Result<> check_unused(Tx& tx, const VolumeCopy& copy) {
  const auto filling = TRY(tx.find<Volume>("WHERE org = ? AND (source = ? OR rolling_back_to = ?)",
                                           copy.org, copy.id, copy.id));
  if (!filling) return {};
  return fail(ErrorKind::conflict, "in_use",
              "volume {} is still to be filled from {}; wait until it is ready, or delete it",
              filling->name, copy.id);
}

Result<VolumeCopy> add_copy(Tx& tx, const Volume& volume, CopyKind kind, CopyReason reason) {
  TRY(tx.execute("DELETE FROM copies WHERE volume = ? AND kind = ? AND state = 'failed'", volume.id,
                 kind));
  VolumeCopy made{.id = tx.new_id<CopyId>(),
                  .org = volume.org,
                  .project = volume.project,
                  .volume = volume.id,
                  .volume_name = volume.name,
                  .kind = kind,
                  .reason = reason,
                  .size_bytes = volume.size_bytes,
                  .created_at = tx.now()};
  TRY(tx.insert(made));
  return made;
}

Result<> expire_backups(Tx& tx, const Volume& volume) {
  if (!volume.backups) return {};
  int64_t newer = 0;
  for (VolumeCopy& each : TRY(tx.all<VolumeCopy>(
           "WHERE volume = ? AND reason = 'scheduled' AND state = 'ready' ORDER BY id DESC",
           volume.id))) {
    if (++newer <= volume.backups->keep || !check_unused(tx, each)) continue;
    each.state = CopyState::deleting;
    TRY(tx.update(each));
  }
  return {};
}

Result<VolumeCopy> request_copy(Tx& tx, const Policy& policy, Volume& volume, CopyKind kind) {
  const bool is_backup = kind == CopyKind::backup;
  if (is_backup) TRY(check_can_back_up(policy, volume));
  TRY(check_ready(volume));
  const int64_t most = is_backup ? kMostBackups : kMostSnapshots;
  if (std::ranges::count(TRY(copies_of(tx, volume)), kind, &VolumeCopy::kind) >= most)
    return fail(ErrorKind::conflict, "quota_exceeded", "a volume has at most {}; delete one first",
                text::count_of(most, name_of(kind)));
  TRY(metering::check_credit_for(
      tx, volume.org,
      is_backup ? protocol::ServiceKind::backups : protocol::ServiceKind::snapshots));
  if (!is_backup && volume.is_block()) {
    TRY(check_allowance(tx, policy, volume.org, volume.size_bytes));
    TRY(check_disk(tx, policy, *volume.node, volume.size_bytes));
  }
  VolumeCopy made = TRY(add_copy(tx, volume, kind, CopyReason::requested));
  TRY(file(tx, policy, volume));
  return made;
}

Result<VolumeCopy> remove_copy(Tx& tx, const Policy& policy, VolumeCopy copy) {
  Volume original = TRY(volume(tx, copy.volume));
  if (copy.reason == CopyReason::move && copy.state < CopyState::failed)
    return fail(ErrorKind::conflict, "in_use", "{} carries {} to another node, and goes by itself",
                copy.id, original.name);
  TRY(check_unused(tx, copy));
  const bool was_never_made = std::exchange(copy.state, CopyState::deleting) == CopyState::failed;
  if (was_never_made) {
    TRY(tx.execute("DELETE FROM copies WHERE id = ?", copy.id));
  } else {
    TRY(tx.update(copy));
  }
  TRY(file(tx, policy, original));
  return copy;
}

Result<Volume> roll_back(Tx& tx, const Policy& policy, const VolumeCopy& snapshot) {
  Volume target = TRY(volume(tx, snapshot.volume));
  if (snapshot.kind != CopyKind::snapshot || !target.is_block())
    return invalid(
        "only a block volume's snapshot is restored in place; make a new volume from this one");
  if (snapshot.state != CopyState::ready)
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}", snapshot.id,
                name_of(snapshot.state));
  TRY(check_ready(target));
  for (const protocol::VolumeUser& user : TRY(users_of(tx, target))) {
    if (TRY(leases::find(tx, user.lease))->state != protocol::LeaseState::stopped)
      return fail(ErrorKind::conflict, "volume_attached", "lease {} has {}; stop it first",
                  user.name, target.name);
  }
  for (const VolumeCopy& each : TRY(copies_of(tx, target))) {
    if (each.state == CopyState::pending)
      return fail(ErrorKind::conflict, "in_use",
                  "{} {} of {} is still being made; wait for it, or delete it", name_of(each.kind),
                  each.id, target.name);
  }
  ++target.rollbacks;
  target.rolling_back_to = snapshot.id;
  TRY(file(tx, policy, target));
  return target;
}

Result<> tend_volumes(store::Database& database, const Policy& policy) {
  const auto each = [&](const auto& list, auto* work) -> Result<> {
    for (const Volume& listed : TRY(database.read(list))) {
      TRY(database.write([&](Tx& tx) -> Result<> {
        return work(tx, policy, TRY(lock_volume(tx, {listed.org}, listed.id.text())));
      }));
    }
    return {};
  };
  TRY(each([](Tx& tx) { return tx.all<Volume>("WHERE next_backup_at <= ?", tx.now()); },
           &start_scheduled));
  TRY(each(
      [](Tx& tx) {
        return tx.all<Volume>(
            "WHERE node IN (SELECT id FROM nodes WHERE online = 0) AND state = 'preparing' AND "
            "left_on IS NOT NULL");
      },
      &recall));
  return each(
      [](Tx& tx) {
        return tx.all<Volume>(
            "WHERE node IN (SELECT id FROM nodes WHERE online = 0 OR removed = 1) AND "
            "(class = 'shared' OR state IN ('wiped', 'lost'))");
      },
      &hand_on);
}

}  // namespace sublet::control::storage
