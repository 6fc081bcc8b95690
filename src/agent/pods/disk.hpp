// A pod's disk: a sparse file with its own ext4 file system, which holds all that the pod writes.
// That caps the pod on any host file system, and lets the disk outlive a container.
#pragma once

#include "host/files.hpp"

namespace sublet::agent {

class Disk {
 public:
  Disk(host::Path folder, uid_t owner) : folder_(std::move(folder)), owner_(owner) {}

  // Makes it if need be, and mounts it. Returns its block device.
  Result<host::Path> open(int64_t bytes) const;
  // Writes a file that is mounted into the pod by itself, and returns its path.
  Result<host::Path> put(std::string_view name, std::string_view content) const;
  host::Path path_of(std::string_view name) const { return root() / name; }

  // The root of a container that has no image.
  host::Path container_root() const { return path_of("diff"); }
  // Points the writable layer of a container that has not started at this disk.
  Result<> back(const host::Path& upper_folder) const;
  // Sets a little space aside, which `open` frees: an overlay on a full disk mounts read-only.
  void keep_room_for_next_start() const;

  Result<> wipe() const;

 private:
  host::Path root() const { return folder_ / "disk"; }
  host::Path image() const { return folder_ / "disk.img"; }
  Result<> create(int64_t bytes) const;

  host::Path folder_;
  uid_t owner_;
};

}  // namespace sublet::agent
