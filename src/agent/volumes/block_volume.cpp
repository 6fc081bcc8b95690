#include "agent/volumes/block_volume.hpp"

#include "agent/volumes/images.hpp"
#include "agent/volumes/restic.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "host/mounts.hpp"

namespace sublet::agent {
namespace {

// Other places than a pod's at which an image is mounted for a while.
constexpr std::string_view kBeingFilled = "-new", kBeingRead = "-copy";
constexpr const char* kSizeNote = "size";
constexpr const char* kRollbackNote = "rollbacks";
constexpr const char* kSourceNote = "source";

// One at a time, since each may need a whole copy of its volume, and much memory.
Result<std::unique_lock<std::timed_mutex>> turn_to_back_up(const std::stop_token& stop) {
  static std::timed_mutex turn;
  while (!stop.stop_requested()) {
    if (std::unique_lock mine(turn, 100ms); mine) return mine;
  }
  return internal("it was called off");
}

}  // namespace

BlockVolume::BlockVolume(const Layout& layout, VolumeId id) : layout_(layout), id_(std::move(id)) {
  volume_image::thaw(place());
  for (const std::string_view use : {kBeingFilled, kBeingRead})
    (void)volume_image::close(place(use));
}

int64_t BlockVolume::noted(const char* name) const {
  return text::to_integer(host::read_value(folder_of(id_) / name)).value_or(0);
}

Result<> BlockVolume::note(const char* name, int64_t value) const {
  return host::write_file(folder_of(id_) / name, std::to_string(value));
}

// A node that was away may still have the volume as it was before an earlier move.
Result<bool> BlockVolume::exists(const Order& order) {
  return host::exists(image()) &&
         (order.exists || !order.source ||
          host::read_value(folder_of(id_) / kSourceNote) == order.source->copy.text());
}

// File by file, so that a clone has a key of its own. Neither program follows a link, and no tenant
// can change either folder meanwhile.
Result<> BlockVolume::fill(const host::Path& folder, const Order& order,
                           const std::stop_token& stop) const {
  if (!order.source) return {};
  const auto& [original, copy, kind, secret] = *order.source;
  if (kind == protocol::CopyKind::backup)
    return Restic(order.store, original, secret, stop).restore(copy, folder);
  const host::Path from =
      TRY(volume_image::open(snapshot(original, copy), place(kBeingRead), secret, true));
  const Result<> copied = copy_files(from, folder, stop);
  TRY(volume_image::close(place(kBeingRead)));
  return copied;
}

Result<> BlockVolume::create(const Order& order, const std::stop_token& stop) {
  const host::Path draft = folder_of(id_) / "disk.new";
  for (const host::Path& folder :
       {folder_of(id_).parent_path(), folder_of(id_), place().parent_path()})
    TRY(host::make_folder(folder));
  TRY(volume_image::close(place(kBeingFilled)));
  TRY(volume_image::erase(image()));
  TRY(volume_image::create(draft, order.size_bytes));
  const Result<> filled =
      fill(TRY(volume_image::open(draft, place(kBeingFilled), order.key)), order, stop);
  TRY(volume_image::close(place(kBeingFilled)));
  TRY(filled);
  TRY(note(kSizeNote, order.size_bytes));
  if (order.source) TRY(host::write_file(folder_of(id_) / kSourceNote, order.source->copy.text()));
  const host::Descriptor at_rest = TRY(volume_image::seize(draft));
  return host::put_in_place(draft, image());
}

// A copy that fails leaves the image as it was, and is not tried again.
Result<> BlockVolume::roll_back(const Order& order) {
  // The snapshot may be from before a growth.
  TRY(note(kSizeNote, 0));
  const host::Descriptor old = TRY(volume_image::seize(image()));
  const Result<> copied = volume_image::copy(snapshot(id_, order.rollback->snapshot), {}, image());
  if (!copied && copied.error().code == "busy") return copied;
  rollback_failure_.reset();
  if (!log::succeeded(copied, "restore a snapshot"))
    rollback_failure_ =
        "it could not be restored, and is as it was: " + reason_for_tenant(copied.error());
  return note(kRollbackNote, order.rollback->number);
}

Result<> BlockVolume::catch_up(const Order& order) {
  const bool is_mounted = host::is_mounted(place());
  if (order.rollback && order.rollback->number > noted(kRollbackNote) && !is_mounted)
    TRY(roll_back(order));
  if (noted(kSizeNote) >= order.size_bytes ||
      (is_mounted && refused_while_mounted_ == order.size_bytes))
    return {};
  const Result<> grown = volume_image::grow(image(), place(), order.size_bytes);
  if (grown) return note(kSizeNote, order.size_bytes);
  if (!is_mounted) return grown;
  log::succeeded(grown, "grow a volume that is in use, so it grows when its pod stops");
  refused_while_mounted_ = order.size_bytes;
  return {};
}

Result<> BlockVolume::adjust(const Order& order, protocol::VolumeSeen& seen) {
  const std::scoped_lock lock(mutex_);
  const Result<> caught_up = catch_up(order);
  seen.size_bytes = noted(kSizeNote);
  seen.rollbacks = noted(kRollbackNote);
  seen.size_is_enforced = true;
  seen.failure = rollback_failure_;
  if (std::error_code error; host::is_mounted(place())) {
    const auto space = std::filesystem::space(place(), error);
    if (!error) seen.used_bytes = static_cast<int64_t>(space.capacity - space.free) / kMiB * kMiB;
    if (seen.size_bytes < order.size_bytes)
      seen.failure =
          "its node cannot grow it while it is in use, so it grows when its lease next stops";
  }
  return caught_up;
}

Result<host::Path> BlockVolume::open(const Order& order) {
  const std::scoped_lock lock(mutex_);
  // A volume that cannot grow is still of use.
  const Result<> caught_up = catch_up(order);
  if (!caught_up && (order.rollback || caught_up.error().code == "damaged")) TRY(caught_up);
  TRY(host::make_folder(place().parent_path()));
  return volume_image::open(image(), place(), order.key);
}

Result<> BlockVolume::close() {
  const std::scoped_lock lock(mutex_);
  rollback_failure_.reset();
  return volume_image::close(place());
}

// From a copy of the image, so that the backup is of one instant and no tenant can change it.
Result<> BlockVolume::back_up(const Order& order, const protocol::CopyOrder& copy,
                              const std::stop_token& stop) {
  const host::Path spare = folder_of(id_) / "backup.img";
  TRY(volume_image::close(place(kBeingRead)));
  TRY(volume_image::erase(spare));
  const auto turn = TRY(turn_to_back_up(stop));
  std::unique_lock lock(mutex_);
  const bool in_place = copy.at_rest && !host::is_mounted(place());
  if (!in_place) {
    TRY(volume_image::copy(image(), place(), spare, stop));
    lock.unlock();
  }
  TRY(host::make_folder(place().parent_path()));
  const auto folder =
      volume_image::open(in_place ? image() : spare, place(kBeingRead), order.key, true);
  const Result<> made =
      folder ? Restic(order.store, id_, order.password, stop).back_up(copy.id, *folder)
             : std::unexpected(folder.error());
  TRY(volume_image::close(place(kBeingRead)));
  TRY(volume_image::erase(spare));
  return made;
}

Result<int64_t> BlockVolume::make_copy(const Order& order, const protocol::CopyOrder& copy,
                                       const std::stop_token& stop) {
  if (copy.kind == protocol::CopyKind::backup) {
    const Restic backups(order.store, id_, order.password, stop);
    if (!TRY(backups.has(copy.id))) TRY(back_up(order, copy, stop));
    // The backup is good even if it cannot be measured, and the next one measures both.
    return backups.stored_bytes().value_or(0);
  }
  const std::scoped_lock lock(mutex_);
  const host::Path target = snapshot(id_, copy.id);
  if (!host::exists(target)) TRY(volume_image::copy(image(), place(), target, stop));
  return volume_image::stored_bytes(target);
}

Result<int64_t> BlockVolume::remove_copy(const Order& order, const protocol::CopyOrder& copy,
                                         const std::stop_token& stop) {
  if (copy.kind == protocol::CopyKind::snapshot) {
    TRY(volume_image::erase(snapshot(id_, copy.id)));
    TRY(host::remove_tree(snapshot(id_, copy.id).native() + ".part"));
    return 0;
  }
  const Restic backups(order.store, id_, order.password, stop);
  TRY(backups.forget(copy.id));
  return backups.stored_bytes();
}

Result<> BlockVolume::wipe() {
  const std::scoped_lock lock(mutex_);
  for (const std::string_view use : {std::string_view(), kBeingFilled, kBeingRead})
    TRY(volume_image::close(place(use)));
  for (const host::Path& file : host::list_folder(folder_of(id_))) TRY(volume_image::erase(file));
  return host::remove_tree(folder_of(id_));
}

protocol::Erasure BlockVolume::erasure() const {
  return {"Its blocks, and its snapshots'",
          "Their files were cut to nothing and deleted, and the kernel forgot the key. What is "
          "left on the drive is encrypted."};
}

}  // namespace sublet::agent
