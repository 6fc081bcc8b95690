// A machine's own drives, and reading and writing them past the kernel's cache.
#pragma once

#include "host/files.hpp"
#include "protocol/installer.hpp"

namespace sublet::installer {

struct Drive {
  enum class Bus { nvme, ata, other };

  Result<std::string> read(int64_t offset, int64_t size) const;
  // Durable once it returns.
  Result<> write(int64_t offset, std::string_view bytes) const;
  Result<> zero(int64_t offset, int64_t size) const;

  host::Path device;
  Bus bus = Bus::other;
  protocol::SeenDrive seen;
};

// Leaves out what is removable or has no hardware behind it. `root` is / on a real machine.
std::vector<Drive> find_drives(const host::Path& root);

// Tells the server that the work goes on.
using Progress = std::function<void(const std::string&)>;

}  // namespace sublet::installer
