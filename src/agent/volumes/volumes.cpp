#include "agent/volumes/volumes.hpp"

#include <sys/stat.h>

#include "agent/pods/podman.hpp"
#include "agent/volumes/images.hpp"
#include "agent/volumes/shared_volume.hpp"
#include "host/mounts.hpp"

namespace sublet::agent {

// Its pods must not wait for the server to come back before they can write again.
Volumes::Volumes(const Layout& layout, const Settings& settings, Wakeup& report)
    : layout_(layout), settings_(settings), report_(report) {
  std::ranges::for_each(host::list_folder(layout.run() / "volumes"), &volume_image::thaw);
}

std::optional<std::string> Volumes::obstacle() {
  if (kernel_version() < Version{5, 12}) return "Linux 5.12 or later is needed";
  if (!host::exists("/sys/fs/ext4/features/encryption"))
    return "the kernel's ext4 has no encryption";
  if (!host::find_program("restic")) return "restic is not installed";
  return std::nullopt;
}

void Volumes::want(std::span<const protocol::VolumeOrder> orders) {
  // Two workers must never have one image. No lock is held while one is waited for.
  std::erase_if(dismissed_, [&](const auto& each) {
    return each.second.worker->has_ended() ||
           (each.second.block &&
            std::ranges::count(orders, each.first, &protocol::VolumeOrder::id) > 0);
  });
  const std::scoped_lock lock(mutex_);
  std::map<VolumeId, Kept> before = std::exchange(kept_, {});
  for (const protocol::VolumeOrder& order : orders) {
    if (auto known = before.extract(order.id)) {
      kept_.insert(std::move(known)).position->second.worker->tell(order);
      continue;
    }
    Kept& kept = kept_[order.id];
    if (order.class_ == protocol::VolumeClass::block)
      kept.block = std::make_shared<BlockVolume>(layout_, order.id);
    std::shared_ptr<VolumeHolder> holder = kept.block;
    if (!holder) holder = std::make_shared<SharedVolume>(layout_, settings_.shared_files, order.id);
    kept.worker = std::make_shared<VolumeWorker>(
        holder, order, [this, id = order.id] { return is_attached(id); }, report_);
  }
  for (const auto& [id, kept] : before) kept.worker->dismiss();
  dismissed_.merge(before);
}

std::vector<protocol::VolumeSeen> Volumes::seen() const {
  const std::scoped_lock lock(mutex_);
  std::vector<protocol::VolumeSeen> all;
  all.reserve(kept_.size());
  for (const auto& [id, kept] : kept_) all.push_back(kept.worker->seen());
  return all;
}

bool Volumes::is_attached(const VolumeId& volume) const {
  return std::ranges::any_of(host::list_folder(attachments()), [&](const host::Path& pod) {
    return host::is_mounted(pod / volume.text());
  });
}

Volumes::Kept Volumes::find(const VolumeId& volume) const {
  const std::scoped_lock lock(mutex_);
  const auto found = kept_.find(volume);
  return found == kept_.end() ? Kept() : found->second;
}

// NFS cannot map owners, so there the server has to take every user for the same one.
Result<> Volumes::show_shared(const VolumeId& volume, const host::Path& target,
                              int64_t first_uid) const {
  const host::Path own = TRY(shared_root(layout_, settings_.shared_files)) / volume.text();
  const Result<> mapped = host::mount_with_ids(own / "data", target, first_uid, kIdsPerPod);
  if (mapped || mapped.error().code != "unsupported") return mapped;
  if (struct stat made{}; stat(own.c_str(), &made) != 0 || made.st_uid == 0)
    return internal(
        "the shared file system cannot map owners, so it must be exported with all_squash");
  return host::bind_mount(own / "data", target);
}

Result<Volumes::Attached> Volumes::attach(const LeaseId& lease, int64_t first_uid,
                                          std::span<const protocol::Mount> mounts) {
  Attached attached;
  for (const protocol::Mount& mount : mounts) {
    const host::Path target = attachments() / lease.text() / mount.volume.text();
    TRY(host::make_folder(attachments(), 0711));
    TRY(host::make_folder(target.parent_path(), 0100, static_cast<uid_t>(first_uid)));
    if (!host::is_mounted(target)) TRY(host::make_folder(target));
    attached.flags.push_back(fmt::format("--volume={}:{}:{},nosuid,nodev", target.native(),
                                         mount.path, mount.read_only ? "ro" : "rw"));
    if (mount.class_ == protocol::VolumeClass::shared) {
      TRY(show_shared(mount.volume, target, first_uid));
      continue;
    }
    const auto [block, worker] = find(mount.volume);
    if (!block || worker->order().wipe)
      return fail(ErrorKind::conflict, "volume_unavailable", "volume {} is not on its node",
                  mount.name);
    const host::Path folder = TRY(block->open(worker->order()));
    TRY(host::mount_with_ids(folder, target, first_uid, kIdsPerPod));
    attached.devices.push_back(TRY(host::device_of(folder)));
  }
  return attached;
}

Result<> Volumes::detach(const LeaseId& lease) {
  const host::Path own = attachments() / lease.text();
  for (const host::Path& target : host::list_folder(own)) {
    const VolumeId volume = TRY(VolumeId::parse(target.filename().native()));
    const auto [block, worker] = find(volume);
    TRY(host::unmount(target));
    if (!is_attached(volume))
      TRY(block ? block->close() : volume_image::close(BlockVolume::place_of(layout_, volume)));
    TRY(volume_image::close(target));
    if (worker) worker->wake();
  }
  return volume_image::close(own);
}

}  // namespace sublet::agent
