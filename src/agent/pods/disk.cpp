#include "agent/pods/disk.hpp"

#include <fcntl.h>

#include "host/mounts.hpp"
#include "host/process.hpp"

namespace sublet::agent {

using host::Path;

Result<> Disk::create(int64_t bytes) const {
  const Path draft = folder_ / "disk.new";
  TRY(host::remove_tree(draft));
  const host::Descriptor file = TRY(host::open_file(draft, O_RDWR | O_CREAT | O_EXCL));
  if (ftruncate(file.get(), bytes) != 0) return system_failure("size", draft.native());
  // A new sparse file reads as zeros, so nothing needs clearing.
  TRY(host::run({"mkfs.ext4", "-q", "-b4096", "-m0",
                 "-Elazy_itable_init=1,lazy_journal_init=1,nodiscard", draft}));
  if (rename(draft.c_str(), image().c_str()) != 0) return system_failure("save", image().native());
  return {};
}

Result<Path> Disk::open(int64_t bytes) const {
  if (!host::exists(image())) TRY(create(bytes));
  TRY(host::make_folder(root(), 0711));
  TRY(host::mount_image(image(), root()));
  // The pod's files keep their set-uid bits, so the host's own users must not reach them.
  TRY(host::make_folder(root(), 0100, owner_));
  TRY(host::remove_tree(path_of("room")));
  if (!host::exists(path_of("diff"))) TRY(host::make_folder(path_of("diff"), 0755, owner_));
  TRY(host::make_folder(path_of("work")));
  return host::device_of(root());
}

Result<Path> Disk::put(std::string_view name, std::string_view content) const {
  TRY(host::remove_tree(path_of(name)));
  TRY(host::write_file(path_of(name), content, {.mode = 0644, .owner = owner_, .durable = false}));
  return path_of(name);
}

Result<> Disk::back(const Path& upper_folder) const {
  if (upper_folder.filename() != "diff") {
    return internal("Podman keeps the writable layer in an unexpected place: {}",
                    upper_folder.native());
  }
  for (const char* name : {"diff", "work"}) {
    TRY(host::remove_tree(upper_folder.parent_path() / name));
    TRY(host::make_symlink(path_of(name), upper_folder.parent_path() / name));
  }
  return {};
}

void Disk::keep_room_for_next_start() const {
  const auto file = host::open_file(path_of("room"), O_WRONLY | O_CREAT);
  // What is left is taken, even if it is less.
  if (file) fallocate(file->get(), 0, 0, kMiB);
}

Result<> Disk::wipe() const {
  TRY(host::unmount(root()));
  // Frees the blocks now, even if the kernel is slow to let go of the loop device.
  if (truncate(image().c_str(), 0) != 0 && errno != ENOENT)
    return system_failure("erase", image().native());
  return host::remove_tree(image());
}

}  // namespace sublet::agent
