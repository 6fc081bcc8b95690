// The command lines of a VM's QEMU and of its file servers. Paths are those in its container.
#pragma once

#include "agent/vms/hypervisor.hpp"
#include "host/process.hpp"
#include "protocol/node_link.hpp"

namespace sublet::agent {

struct VmShape {
  std::string name;
  int64_t cpus = 1;
  int64_t memory_bytes = 0;
  std::vector<int> numa_nodes;  // The host's. With several, the guest has as many.
  protocol::Firmware firmware{};
  std::vector<std::string> macs;
  std::vector<protocol::Mount> volumes;
  std::vector<std::string> devices;  // PCI addresses.
  int64_t window_mib = 0;
};

constexpr const char* kVmDisk = "/vm/disk.qcow2";
constexpr const char* kVmBase = "/vm/base.raw";
constexpr const char* kVmVariables = "/vm/variables.fd";
constexpr const char* kVmSeed = "seed.iso";
inline std::string place_in_vm(const VolumeId& volume) { return "/volumes/" + volume.text(); }

host::Arguments qemu_command(const Hypervisor& hypervisor, const VmShape& shape);
// That of the volume at that place in the shape's list.
host::Arguments virtiofsd_command(const Hypervisor& hypervisor, const VolumeId& volume,
                                  size_t index);

}  // namespace sublet::agent
