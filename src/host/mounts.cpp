#include "host/mounts.hpp"

#include <fcntl.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/text.hpp"

namespace sublet::host {
namespace {

struct Loop {
  Path path;
  Descriptor device;
};

Result<Loop> attach_loop(const Path& image) {
  const Descriptor file = TRY(open_file(image, O_RDWR));
  const Descriptor control = TRY(open_file("/dev/loop-control", O_RDWR));
  // Another process can take the free device between the two calls.
  for (int attempt = 0; attempt < 100; ++attempt) {
    const int number = ioctl(control.get(), LOOP_CTL_GET_FREE);
    if (number < 0) break;
    Loop loop{.path = fmt::format("/dev/loop{}", number)};
    loop.device = TRY(open_file(loop.path, O_RDWR));
    loop_config config{};
    config.fd = file.get();
    config.block_size = 4096;
    // Direct I/O keeps a second copy of each block out of the host's page cache.
    config.info.lo_flags = LO_FLAGS_AUTOCLEAR | LO_FLAGS_DIRECT_IO;
    if (ioctl(loop.device.get(), LOOP_CONFIGURE, &config) == 0) return loop;
    if (errno != EBUSY) break;
  }
  return system_failure("attach a loop device to", image.native());
}

}  // namespace

bool is_mounted(const Path& target) {
  struct statx info{};
  return statx(AT_FDCWD, target.c_str(), AT_SYMLINK_NOFOLLOW, 0, &info) == 0 &&
         (info.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

Result<> bind_mount(const Path& source, const Path& target) {
  if (is_mounted(target)) return {};
  if (mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0 ||
      mount(nullptr, target.c_str(), nullptr, MS_SLAVE | MS_REC, nullptr) != 0) {
    return system_failure("mount", target.native());
  }
  return {};
}

Result<> mount_proc(const Path& target) {
  if (is_mounted(target) ||
      mount("proc", target.c_str(), "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0) {
    return {};
  }
  return system_failure("mount", target.native());
}

Result<> mount_image(const Path& image, const Path& target) {
  if (is_mounted(target)) return {};
  const Loop loop = TRY(attach_loop(image));
  if (mount(loop.path.c_str(), target.c_str(), "ext4", MS_NODEV | MS_NOATIME,
            "noinit_itable,discard") != 0) {
    return system_failure("mount", image.native());
  }
  return {};
}

Result<Path> device_of(const Path& target) {
  struct stat info{};
  if (stat(target.c_str(), &info) != 0) return system_failure("examine", target.native());
  const Path entry = fmt::format("/sys/dev/block/{}:{}", major(info.st_dev), minor(info.st_dev));
  if (!host::exists(entry)) return internal("{} is not on a block device", target.native());
  return "/dev" / resolve(entry).filename();
}

Result<> unmount(const Path& target) {
  if (!is_mounted(target) || umount2(target.c_str(), UMOUNT_NOFOLLOW) == 0) return {};
  return system_failure("unmount", target.native());
}

Result<> unmount_beneath(const Path& folder) {
  const std::string prefix = resolve(folder).native() + "/";
  if (prefix == "/") return {};
  for (int round = 0; round < 10; ++round) {
    bool found = false;
    const std::string table = TRY(read_file("/proc/self/mounts"));
    for (const std::string_view line : text::split(table, '\n')) {
      const auto columns = text::words(line);
      if (columns.size() < 2 || !fmt::format("{}/", columns[1]).starts_with(prefix)) continue;
      found = true;
      umount2(std::string(columns[1]).c_str(), MNT_DETACH | UMOUNT_NOFOLLOW);
    }
    if (!found) return {};
  }
  return internal("something is still mounted beneath {}", folder.native());
}

}  // namespace sublet::host
