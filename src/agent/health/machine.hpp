// Where the kernel's log, its devices and the system's programs are. A simulated driver brings its
// own, so that a fault in a simulated GPU never reboots the machine that runs it.
#pragma once

#include "host/files.hpp"

namespace sublet::agent {

class Machine {
 public:
  explicit Machine(host::Path driver_root);

  bool is_simulated() const { return root_ != "/"; }
  const host::Path& root() const { return root_; }
  std::optional<host::Path> program(const std::string& name) const;
  std::string boot() const { return host::read_value(root_ / "proc/sys/kernel/random/boot_id"); }
  // "debian 12"
  static std::string os();

 private:
  host::Path driver_root_, root_;
};

}  // namespace sublet::agent
