// Mounts that outlive the process that made them. Each call is safe to repeat.
#pragma once

#include <string>

#include "base/result.hpp"
#include "host/files.hpp"

namespace sublet::host {

bool is_mounted(const Path& target);
Result<> bind_mount(const Path& source, const Path& target);
Result<> mount_proc(const Path& target);
// Mounts the ext4 image in a file through a loop device, which is freed when it is unmounted.
Result<> mount_image(const Path& image, const Path& target);
// The block device beneath a mount, such as /dev/loop3.
Result<Path> device_of(const Path& target);
Result<> unmount(const Path& target);
// Detaches every mount at or beneath a folder.
Result<> unmount_beneath(const Path& folder);

}  // namespace sublet::host
