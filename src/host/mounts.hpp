// Mounts that outlive the process that made them. Each call is safe to repeat.
#pragma once

#include <string>

#include "base/result.hpp"
#include "host/files.hpp"

namespace sublet::host {

bool is_mounted(const Path& target);
Result<> bind_mount(const Path& source, const Path& target);
Result<> mount_proc(const Path& target);
// A small file system in memory, in which device files work.
Result<> mount_for_devices(const Path& target);
// Mounts the ext4 image in a file through a loop device, which is freed when it is unmounted.
Result<> mount_image(const Path& image, const Path& target);
// The same for one that is open, and that holds nothing to be run as another user.
Result<> mount_image(const Descriptor& image, const Path& target, bool read_only);
// Has the loop device beneath a mount take on its file's new size.
Result<> refresh_loop(const Path& target);
// Shows a folder at `target` with its files' owners raised by `first_id`, for a user namespace
// that begins there. Fails with the code `unsupported` if its file system cannot do that.
Result<> mount_with_ids(const Path& source, const Path& target, int64_t first_id, int64_t ids);
// The block device beneath a mount, such as /dev/loop3.
Result<Path> device_of(const Path& target);
Result<> unmount(const Path& target);
// Detaches every mount at or beneath a folder.
Result<> unmount_beneath(const Path& folder);

}  // namespace sublet::host
