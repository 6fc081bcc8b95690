#include "agent/volumes/images.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <thread>

#include "base/crypto.hpp"
#include "host/encryption.hpp"
#include "host/mounts.hpp"
#include "host/process.hpp"

namespace sublet::agent::volume_image {
namespace {

// FIFREEZE and FITHAW. Their header cannot be included beside <sys/mount.h> with every glibc.
constexpr unsigned long kFreeze = _IOWR('X', 119, int), kThaw = _IOWR('X', 120, int);
constexpr Duration kLongest = 24h;
constexpr int64_t kKeptFree = 512 * kMiB;

Result<> resize_file(const Path& image, int64_t bytes) {
  std::error_code error;
  if (std::cmp_less(std::filesystem::file_size(image, error), bytes) &&
      truncate(image.c_str(), bytes) != 0)
    return system_failure("size", image.native());
  return {};
}

}  // namespace

Result<host::Descriptor> seize(const Path& image) {
  host::Descriptor file = TRY(host::open_file(image, O_RDWR));
  for (const Duration deadline = monotonic_now() + 30s; flock(file.get(), LOCK_EX | LOCK_NB) != 0;
       std::this_thread::sleep_for(10ms)) {
    if (monotonic_now() > deadline)
      return fail(ErrorKind::internal, "busy", "{} is still in use", image.native());
  }
  return file;
}

Result<> create(const Path& image, int64_t bytes) {
  TRY(erase(image));
  TRY(host::open_file(image, O_RDWR | O_CREAT | O_EXCL));
  TRY(resize_file(image, bytes));
  // A new sparse file reads as zeros, so nothing needs clearing.
  TRY(host::run({"mkfs.ext4", "-q", "-b4096", "-m0", "-Tdefault", "-Oencrypt",
                 "-Elazy_itable_init=1,lazy_journal_init=1,nodiscard", image}));
  return {};
}

// The loop device keeps the descriptor, and so the lock, for as long as any mount of it is left.
Result<Path> open(const Path& image, const Path& place, const std::string& key, bool read_only) {
  if (!host::is_mounted(place)) {
    TRY(host::make_folder(place));
    TRY(host::mount_image(TRY(seize(image)), place, read_only));
  }
  Path folder = place / "data";
  if (!host::exists(folder)) TRY(host::make_folder(folder, 0777));
  TRY(host::unlock_folder(folder, crypto::from_base64(key).value_or("")));
  return folder;
}

// Removing the place also takes the mount out of other mount namespaces that have a copy of it.
Result<> close(const Path& place) {
  TRY(host::unmount(place));
  if (rmdir(place.c_str()) == 0 || errno == ENOENT) return {};
  return system_failure("remove", place.native());
}

Result<> grow(const Path& image, const Path& place, int64_t bytes) {
  TRY(resize_file(image, bytes));
  if (host::is_mounted(place)) {
    TRY(host::refresh_loop(place));
    TRY(host::run({"resize2fs", TRY(host::device_of(place))}));
    return {};
  }
  // These outlive an agent that is killed, and hold the lock until they end.
  TRY(seize(image));
  const host::Outcome checked = TRY(
      host::execute({.arguments = {"flock", image, "e2fsck", "-fp", image}, .timeout = kLongest}));
  if (checked.status > 1)
    return fail(ErrorKind::internal, "damaged", "e2fsck could not mend {}: {}", image.native(),
                checked.output);
  TRY(host::run({.arguments = {"flock", image, "resize2fs", image}, .timeout = kLongest}));
  return {};
}

Result<> copy(const Path& image, const Path& place, const Path& target,
              const std::stop_token& stop) {
  const Path draft = target.native() + ".part";
  const auto copy_as = [&](const char* how) -> Result<> {
    const host::Outcome copied =
        TRY(host::execute({.arguments = {"cp", how, image, draft}}, kLongest, stop));
    return copied.status == 0 ? Result<>() : internal("cp failed: {}", copied.errors);
  };
  const auto copy_now = [&]() -> Result<> {
    if (copy_as("--reflink=always")) return {};
    std::error_code error;
    if (std::cmp_less(std::filesystem::space(image, error).available,
                      stored_bytes(image) + kKeptFree))
      return fail(ErrorKind::unavailable, "disk_full", "its node's disk has no room for the copy");
    return copy_as("--sparse=always");
  };
  const bool is_in_use = host::is_mounted(place);
  const host::Descriptor held =
      TRY(is_in_use ? host::open_file(place, O_RDONLY | O_DIRECTORY) : seize(image));
  if (is_in_use && ioctl(held.get(), kFreeze, 0) != 0)
    return system_failure("freeze", place.native());
  const Result<> copied = copy_now();
  thaw(place);
  if (!copied) {
    (void)host::remove_tree(draft);
    return copied;
  }
  return host::put_in_place(draft, target);
}

void thaw(const Path& place) {
  if (!host::is_mounted(place)) return;
  if (const auto folder = host::open_file(place, O_RDONLY | O_DIRECTORY))
    ioctl(folder->get(), kThaw, 0);
}

Result<> erase(const Path& image) {
  if (!host::exists(image)) return {};
  const host::Descriptor file = TRY(seize(image));
  if (ftruncate(file.get(), 0) != 0) return system_failure("erase", image.native());
  return host::remove_tree(image);
}

int64_t stored_bytes(const Path& image) {
  struct stat info{};
  return stat(image.c_str(), &info) == 0 ? info.st_blocks * 512 : 0;
}

}  // namespace sublet::agent::volume_image
