// What this node has for running VMs.
#pragma once

#include "host/files.hpp"

namespace sublet::agent {

struct Hypervisor {
  // Fails with what the node lacks.
  static Result<Hypervisor> find();

  host::Path qemu;
  host::Path firmware_code, firmware_variables;
  std::optional<host::Path> virtiofsd;
  bool has_kvm = false;  // A guest has been seen to run on it.
};

}  // namespace sublet::agent
