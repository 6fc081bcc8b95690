// Where an agent keeps things, and the name that marks everything it makes as its own.
#pragma once

#include "agent/settings.hpp"
#include "base/ids.hpp"
#include "host/files.hpp"

namespace sublet::agent {

class Layout {
 public:
  // Takes the data folder's lock. Safe to repeat after a crash or a reboot.
  static Result<Layout> open(const Settings& settings);
  // Undoes `open`. The data stays.
  Result<> close() const;
  // For another program beside the agent: the kept folders of the pods that have been started.
  static std::vector<host::Path> started_pods(const Settings& settings);

  // "sublet" and four characters, so that several agents can share a host.
  const std::string& name() const { return name_; }
  // In memory, and gone after a reboot.
  host::Path run() const { return "/run/" + name_; }
  // The data folder, mounted at a short, plain path that pods' user namespaces can pass through.
  host::Path data() const { return run() / "data"; }
  const host::Path& driver_root() const { return driver_root_; }
  host::Path cdi_file() const { return "/var/run/cdi/" + name_ + ".json"; }
  host::Path kept(const LeaseId& lease) const { return data() / "pods" / lease.text(); }
  host::Path volatile_files(const LeaseId& lease) const { return run() / "pods" / lease.text(); }

  // The configured sizes, or shares of the space that was free when the agent first ran.
  int64_t disk_for_pods() const { return disk_for_pods_; }
  int64_t disk_for_images() const { return disk_for_images_; }
  bool is_disk_nearly_full() const;

 private:
  Layout() = default;

  host::Descriptor lock_;
  std::string name_;
  host::Path driver_root_ = "/";
  int64_t disk_for_pods_ = 0;
  int64_t disk_for_images_ = 0;
};

}  // namespace sublet::agent
