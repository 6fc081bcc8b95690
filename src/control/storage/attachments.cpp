#include "control/storage/attachments.hpp"

#include "base/text.hpp"
#include "control/fleet/nodes.hpp"
#include "control/storage/copies.hpp"

namespace sublet::control::storage {
namespace {

using leases::Lease;
using protocol::Mount;

constexpr size_t kMostMounts = 8;

bool is_within(const std::string& path, const std::string& folder) {
  return (path + "/").starts_with(folder + "/");
}

// No mount lies beneath another, so the runtime never makes a folder where a tenant could plant a
// link.
Result<> check_path(const std::string& path, std::span<const Mount> others) {
  if (path.size() > 200 || !path.starts_with('/') || !text::is_word(path, "/._-") ||
      std::ranges::any_of(
          text::split(std::string_view(path).substr(1), '/'),
          [](std::string_view part) { return part.empty() || part == "." || part == ".."; }))
    return invalid("give a whole path such as /data, of letters, digits and ._-");
  for (const char* own :
       {"/.sublet", "/bin", "/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr", "/var/run"}) {
    if (is_within(path, own) || is_within(own, path))
      return invalid("the pod needs {} for itself", own);
  }
  for (const Mount& other : others) {
    if (is_within(path, other.path) || is_within(other.path, path))
      return invalid("volume {} is at {}, and one cannot lie in another", other.name, other.path);
  }
  return {};
}

Result<> check_free(Tx& tx, const Volume& volume, const Lease& lease) {
  if (volume.state >= VolumeState::failed) return check_ready(volume);
  if (std::ranges::count(lease.fittings.volumes, volume.id, &Mount::volume) > 0)
    return invalid("{} is listed twice", volume.name);
  if (!volume.is_block()) return {};
  if (lease.needs.nodes > 1)
    return invalid("{} is a block volume, which one node has; use a shared one", volume.name);
  for (const protocol::VolumeUser& user : TRY(users_of(tx, volume))) {
    if (user.lease != lease.id)
      return fail(ErrorKind::conflict, "volume_attached",
                  "{} is attached to lease {}; terminate that, or stop it and detach the volume",
                  volume.name, user.name);
  }
  return {};
}

std::optional<NodeId> destination_of(const Volume& volume) {
  return volume.moving_to ? volume.moving_to : volume.node;
}

Result<> check_can_move(Tx& tx, const Policy& policy, const Volume& volume) {
  const bool has_snapshots =
      std::ranges::count(TRY(copies_of(tx, volume)), CopyKind::snapshot, &VolumeCopy::kind) > 0;
  const char* why = !policy.storage.backups ? "this cloud has no backup store to carry it"
                    : has_snapshots ? "its snapshots would be left behind; delete them first"
                    : !check_ready(volume) || volume.left_on ? "it is not ready"
                    : !TRY(tx.find<fleet::Node>("WHERE id = ?", volume.node))->online
                        ? "its node is not reporting; restore a backup as a new volume"
                        : nullptr;
  if (why == nullptr) return {};
  return fail(ErrorKind::conflict, "cannot_move",
              "volume {} cannot move to another node, because {}", volume.name, why);
}

// The size of those that are not on the node, or on any if there is none. Each must be able to
// come.
Result<int64_t> bytes_to_come(Tx& tx, const Policy& policy, const Lease& lease,
                              const std::optional<NodeId>& node) {
  int64_t bytes = 0;
  for (const Mount& mount : lease.fittings.volumes) {
    const Volume each = TRY(volume(tx, mount.volume));
    if (!each.is_block() || (node && destination_of(each) == node)) continue;
    if (each.node) TRY(check_can_move(tx, policy, each));
    bytes += each.size_bytes;
  }
  return bytes;
}

Result<> attach_one(Tx& tx, Lease& lease, const protocol::MountRequest& request) {
  const Volume each = TRY(volume(tx, {lease.org, std::vector{lease.project}}, request.volume));
  const std::string path = request.path.value_or("/workspace");
  TRY(check_free(tx, each, lease));
  TRY(about("path", check_path(path, lease.fittings.volumes)));
  TRY(leases::require_region(tx, lease, each.region, "volume " + each.name));
  leases::require_feature(
      lease, each.is_block() ? protocol::Feature::volumes : protocol::Feature::shared_files);
  lease.fittings.volumes.push_back({each.id, each.name, each.class_, path, request.read_only});
  if (!each.is_block()) return {};
  if (!lease.needs.node) lease.needs.node = destination_of(each);
  if (!each.node || destination_of(each) != lease.needs.node)
    lease.needs.volume_bytes = lease.needs.volume_bytes.value_or(0) + each.size_bytes;
  return {};
}

Result<> send_to(Tx& tx, const Policy& policy, Volume& volume, const NodeId& node) {
  volume.failure.reset();
  if (volume.node) {
    volume.state = VolumeState::moving;
    volume.moving_to = node;
    TRY(add_copy(tx, volume, CopyKind::backup, CopyReason::move));
  } else {
    volume.state = VolumeState::preparing;
    volume.node = node;
  }
  return file(tx, policy, volume);
}

}  // namespace

Result<> attach_volumes(Tx& tx, std::span<Lease> members,
                        std::span<const protocol::MountRequest> requests) {
  if (requests.size() > kMostMounts) return invalid("volumes: a lease has at most {}", kMostMounts);
  for (Lease& member : members) {
    for (size_t index = 0; const protocol::MountRequest& request : requests)
      TRY(about(fmt::format("volumes[{}]", index++), attach_one(tx, member, request)));
  }
  return {};
}

Result<> let_volumes_follow(Tx& tx, const Policy& policy, Lease& lease) {
  lease.needs.volume_bytes = TRY(bytes_to_come(tx, policy, lease, std::nullopt));
  lease.needs.node.reset();
  return {};
}

Result<> replace_volumes(Tx& tx, const Policy& policy, Lease& lease,
                         std::span<const protocol::MountRequest> requests) {
  const int64_t kept_free = lease.needs.volume_bytes.value_or(0);
  const std::vector<Mount> before = std::exchange(lease.fittings.volumes, {});
  std::erase(lease.needs.features, protocol::Feature::volumes);
  std::erase(lease.needs.features, protocol::Feature::shared_files);
  TRY(attach_volumes(tx, {&lease, 1}, requests));
  if (lease.fittings.volumes == before) return {};
  if (lease.state != protocol::LeaseState::stopped || !lease.is_seen(protocol::Phase::stopped))
    return fail(
        ErrorKind::conflict, "wrong_state", "{} is {}; its volumes change only once it has stopped",
        lease.name,
        lease.state == protocol::LeaseState::stopped ? "still stopping" : name_of(lease.state));
  const fleet::Node node = TRY(fleet::lock(tx, *lease.node));
  for (const protocol::Feature feature : lease.needs.features) {
    if (!node.has(feature))
      return fail(ErrorKind::conflict, "not_available", "the node of {} is not set up for {}",
                  lease.name, name_of(feature));
  }
  lease.needs.node.reset();
  lease.needs.volume_bytes = TRY(bytes_to_come(tx, policy, lease, lease.node));
  TRY(check_disk(tx, policy, node.id, *lease.needs.volume_bytes - kept_free));
  return leases::save(tx, lease);
}

Result<Arrival> bring_volumes(Tx& tx, const Policy& policy, const Lease& lease) {
  Arrival arrival;
  for (const Mount& mount : lease.fittings.volumes) {
    Volume each = TRY(volume(tx, mount.volume));
    Result<> usable = each.state >= VolumeState::failed ? check_ready(each) : Result<>();
    // One that is on its way somewhere is waited for first.
    const bool is_away = each.is_block() && each.node != lease.node &&
                         (!each.node || (check_ready(each) && !each.left_on));
    if (usable && is_away && each.node) usable = check_can_move(tx, policy, each);
    if (!usable) return Arrival{.failure = {{"volume_unavailable", usable.error().detail}}};
    if (is_away) TRY(send_to(tx, policy, each, *lease.node));
    if (check_ready(each) && (!each.is_block() || each.node == lease.node)) continue;
    arrival.awaited =
        fmt::format("volume {} {}", each.name,
                    each.moving_to || each.left_on ? "to come from another node" : "to be ready");
    arrival.is_under_way = TRY(tx.find<fleet::Node>("WHERE id = ?", each.node))->online &&
                           !each.failure &&
                           (each.state != VolumeState::ready || each.rolling_back_to);
  }
  return arrival;
}

}  // namespace sublet::control::storage
