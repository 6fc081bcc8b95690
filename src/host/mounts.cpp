#include "host/mounts.hpp"

#include <fcntl.h>
#include <linux/loop.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include <csignal>

#include "base/text.hpp"

namespace sublet::host {
namespace {

struct Loop {
  Path path;
  Descriptor device;
};

Result<Loop> attach_loop(const Descriptor& file) {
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
  return system_failure("attach a loop device");
}

Result<> mount_through_loop(const Descriptor& image, const Path& target, unsigned long flags) {
  const Loop loop = TRY(attach_loop(image));
  if (mount(loop.path.c_str(), target.c_str(), "ext4", MS_NODEV | MS_NOATIME | flags,
            "noinit_itable,discard") != 0)
    return system_failure("mount an image at", target.native());
  return {};
}

// A user namespace needs a process to make it, and outlives that as long as it is open.
Result<Descriptor> user_namespace(int64_t first_id, int64_t ids) {
  const auto pid = static_cast<pid_t>(syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0));
  if (pid < 0) return system_failure("make a user namespace");
  if (pid == 0) {
    // It ends by itself if its parent cannot end it.
    sleep(30);
    _exit(0);
  }
  const Path process = fmt::format("/proc/{}", pid);
  const std::string map = fmt::format("0 {} {}", first_id, ids);
  const auto open_mapped = [&]() -> Result<Descriptor> {
    for (const char* file : {"uid_map", "gid_map"}) TRY(write_value(process / file, map));
    return open_file(process / "ns/user", O_RDONLY);
  };
  Result<Descriptor> space = open_mapped();
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  return space;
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

Result<> mount_for_devices(const Path& target) {
  if (is_mounted(target) ||
      mount("tmpfs", target.c_str(), "tmpfs", MS_NOSUID | MS_NOEXEC, "mode=711,size=4k") == 0)
    return {};
  return system_failure("mount", target.native());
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
  return mount_through_loop(TRY(open_file(image, O_RDWR)), target, 0);
}

Result<> mount_image(const Descriptor& image, const Path& target, bool read_only) {
  return mount_through_loop(image, target, MS_NOSUID | (read_only ? MS_RDONLY : 0));
}

Result<> refresh_loop(const Path& target) {
  if (ioctl(TRY(open_file(TRY(device_of(target)), O_RDONLY)).get(), LOOP_SET_CAPACITY, 0) == 0)
    return {};
  return system_failure("resize the device of", target.native());
}

// Through syscall(), since glibc has had wrappers for these only since 2.36.
Result<> mount_with_ids(const Path& source, const Path& target, int64_t first_id, int64_t ids) {
  if (is_mounted(target)) return {};
  const Descriptor space = TRY(user_namespace(first_id, ids));
  const Descriptor tree(
      static_cast<int>(syscall(SYS_open_tree, AT_FDCWD, source.c_str(),
                               OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW)));
  if (!tree) return system_failure("open", source.native());
  mount_attr wanted{.attr_set = MOUNT_ATTR_IDMAP | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
                    .userns_fd = static_cast<uint64_t>(space.get())};
  if (syscall(SYS_mount_setattr, tree.get(), "", AT_EMPTY_PATH, &wanted, sizeof wanted) != 0)
    return fail(ErrorKind::internal, "unsupported", "the file system of {} cannot map owners",
                source.native());
  if (syscall(SYS_move_mount, tree.get(), "", AT_FDCWD, target.c_str(), MOVE_MOUNT_F_EMPTY_PATH) ==
      0)
    return {};
  return system_failure("mount", target.native());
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
