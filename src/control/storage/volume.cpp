#include "control/storage/volume.hpp"

#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/identity/owned.hpp"
#include "control/metering/holdings.hpp"

namespace sublet::control::storage {
namespace {

using protocol::ServiceKind;

Result<> bill_volume(Tx& tx, const Volume& volume, std::span<const VolumeCopy> copies) {
  const bool is_held = volume.state < VolumeState::failed;
  int64_t in_snapshots = 0;
  bool has_backups = false;
  for (const VolumeCopy& copy : copies) {
    if (copy.state != CopyState::ready || copy.reason == CopyReason::move) continue;
    in_snapshots += copy.stored_bytes;
    has_backups |= copy.kind == CopyKind::backup;
  }
  const auto bill = [&](ServiceKind service, int64_t level, const std::optional<NodeId>& node) {
    return metering::hold(tx, {fmt::format("{}/{}", volume.id, name_of(service)), volume.org,
                               volume.project, service, level, node});
  };
  if (!volume.is_block())
    return bill(ServiceKind::shared_files, is_held ? volume.delivered_bytes : 0, std::nullopt);
  TRY(bill(ServiceKind::block_volumes, is_held ? volume.delivered_bytes : 0, volume.node));
  TRY(bill(ServiceKind::snapshots, is_held ? in_snapshots : 0, volume.node));
  return bill(ServiceKind::backups, has_backups ? volume.backup_bytes : 0, std::nullopt);
}

// A snapshot that is still being made may take as much as its volume. So may the spare image of a
// backup or a rollback.
int64_t disk_claim_of(const Volume& volume, std::span<const VolumeCopy> copies) {
  if (!volume.is_block() || volume.is_gone()) return 0;
  int64_t bytes = volume.size_bytes;
  bool needs_spare = volume.rolling_back_to.has_value();
  for (const VolumeCopy& copy : copies) {
    const bool is_pending = copy.state == CopyState::pending;
    if (copy.kind == CopyKind::snapshot) bytes += is_pending ? copy.size_bytes : copy.stored_bytes;
    needs_spare |= is_pending && copy.kind == CopyKind::backup && copy.reason != CopyReason::move;
  }
  return bytes + (needs_spare ? volume.size_bytes : 0);
}

// The backup that was carrying it may be all that is left, so it becomes an ordinary one.
Result<> salvage_copies(Tx& tx, const Volume& volume) {
  TRY(
      tx.execute("UPDATE copies SET reason = 'requested' WHERE volume = ? AND reason = 'move' AND "
                 "state = 'ready'",
                 volume.id));
  TRY(
      tx.execute("UPDATE copies SET state = 'failed', failure = 'its volume failed' WHERE volume = "
                 "? AND state = 'pending'",
                 volume.id));
  return {};
}

}  // namespace

Result<Volume> volume(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  return identity::owned<Volume>(tx, tenant, "volume", reference);
}

Result<Volume> volume(Tx& tx, const VolumeId& id) {
  return TRY(tx.find<Volume>("WHERE id = ?", id)).value();
}

Result<Volume> lock_volume(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  TRY(identity::lock(tx, tenant.org));
  return volume(tx, tenant, reference);
}

Result<std::vector<VolumeCopy>> copies_of(Tx& tx, const Volume& volume) {
  return tx.all<VolumeCopy>("WHERE volume = ? ORDER BY id", volume.id);
}

Result<std::vector<protocol::VolumeUser>> users_of(Tx& tx, const Volume& volume) {
  std::vector<protocol::VolumeUser> users;
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, volume.org, volume.project))) {
    for (const protocol::Mount& mount : lease.fittings.volumes) {
      if (mount.volume == volume.id) users.push_back({lease.id, lease.name, mount.path});
    }
  }
  return users;
}

Result<protocol::Volume> view_of(Tx& tx, const Volume& volume) {
  return protocol::Volume{
      .id = volume.id,
      .org = volume.org,
      .project = volume.project,
      .name = volume.name,
      .class_ = volume.class_,
      .region = volume.region,
      .state = volume.rolling_back_to ? VolumeState::preparing : volume.state,
      .size_bytes = volume.size_bytes,
      .delivered_bytes = volume.delivered_bytes,
      .used_bytes = volume.used_bytes,
      .size_is_enforced = volume.is_block() || volume.size_is_enforced,
      .node = volume.is_block() && !volume.is_gone() ? volume.node : std::nullopt,
      .leases = TRY(users_of(tx, volume)),
      .backups = volume.backups,
      .next_backup_at = volume.next_backup_at,
      .backup_bytes = volume.backup_bytes,
      .failure = volume.failure,
      .created_at = volume.created_at};
}

Result<> check_ready(const Volume& volume) {
  if (volume.state == VolumeState::ready && !volume.rolling_back_to) return {};
  return fail(ErrorKind::conflict, "wrong_state", "volume {} {}", volume.name,
              volume.rolling_back_to ? "is being restored; try again when it is ready"
              : volume.state == VolumeState::unplaced
                  ? "is on no node until a lease has had it"
                  : fmt::format("is {}", name_of(volume.state)));
}

Result<> end_move(Tx& tx, Volume& volume) {
  volume.state = VolumeState::ready;
  volume.moving_to.reset();
  volume.source.reset();
  TRY(tx.execute("UPDATE copies SET state = 'deleting' WHERE volume = ? AND reason = 'move'",
                 volume.id));
  return {};
}

Result<> send_back(Tx& tx, Volume& volume) {
  std::swap(volume.node, volume.left_on);
  return end_move(tx, volume);
}

Result<> file(Tx& tx, const Policy& policy, Volume& volume) {
  if (volume.state == VolumeState::failed || volume.state == VolumeState::lost)
    TRY(salvage_copies(tx, volume));
  const std::vector<VolumeCopy> copies = TRY(copies_of(tx, volume));
  if (volume.state >= VolumeState::failed) {
    volume.backups.reset();
    volume.next_backup_at.reset();
    volume.source.reset();
    volume.rolling_back_to.reset();
    volume.moving_to.reset();
  }
  if (volume.is_gone()) volume.sealed_key.reset();
  if (volume.is_gone() && copies.empty()) {
    volume.sealed_password.reset();
    volume.node.reset();
    volume.backup_bytes = 0;
  }
  const Volume before = TRY(storage::volume(tx, volume.id));
  TRY(tx.update(volume));
  TRY(bill_volume(tx, volume, copies));
  const std::set nodes{before.node, before.moving_to, before.left_on,
                       volume.node, volume.moving_to, volume.left_on};
  for (const std::optional<NodeId>& node : nodes) {
    if (!node) continue;
    TRY(fleet::lock(tx, *node));
    TRY(fleet::claim_disk(tx, *node, volume.id.text(),
                          node == volume.node ? disk_claim_of(volume, copies)
                          : node == volume.moving_to || node == volume.left_on ? volume.size_bytes
                                                                               : 0));
    TRY(fleet::desired_changed(tx, *node));
    TRY(capacity::observe(tx, policy, *node));
  }
  return {};
}

Result<> check_allowance(Tx& tx, const Policy& policy, const OrgId& org, int64_t more_bytes) {
  const auto held = TRY(tx.value<int64_t>(
      fmt::format(
          "SELECT (SELECT COALESCE(SUM(size_bytes), 0) FROM volumes WHERE org = ? AND {}) + "
          "(SELECT COALESCE(SUM(stored_bytes), 0) FROM copies WHERE org = ?) + "
          "(SELECT COALESCE(SUM(quota_bytes), 0) FROM buckets WHERE org = ?)",
          kLiveVolumes),
      org, org, org));
  if (more_bytes <= policy.storage.most_per_org.count - held) return {};
  return fail(ErrorKind::conflict, "quota_exceeded",
              "you have {} of storage, and {} more would pass the limit of {}", describe_size(held),
              describe_size(more_bytes), describe_size(policy.storage.most_per_org.count));
}

Result<> check_disk(Tx& tx, const Policy& policy, const NodeId& node, int64_t more_bytes) {
  const int64_t free = planning::free_disk(TRY(capacity::lock_stock(tx, node)).room(policy),
                                           {.disk_period = {tx.now()}});
  if (more_bytes <= free) return {};
  return fail(ErrorKind::conflict, "insufficient_capacity",
              "there is no room: this needs {} on its node, which has {} free",
              describe_size(more_bytes), describe_size(free));
}

Result<std::optional<NodeId>> find_keeper(Tx& tx, const Volume& volume) {
  const auto feature =
      volume.is_block() ? protocol::Feature::volumes : protocol::Feature::shared_files;
  for (const fleet::Node& node :
       TRY(tx.all<fleet::Node>("WHERE removed = 0 AND online = 1 ORDER BY id"))) {
    if (node.has(feature) && (volume.is_block() || node.region == volume.region)) return node.id;
  }
  return std::nullopt;
}

}  // namespace sublet::control::storage
