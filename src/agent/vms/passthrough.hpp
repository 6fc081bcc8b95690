// Which PCI devices a VM must have with its GPUs, and their way to vfio-pci and back. A device is
// named by its folder in sysfs.
#pragma once

#include "agent/gpus/survey.hpp"
#include "agent/health/machine.hpp"

namespace sublet::agent {

struct Passthrough {
  std::vector<std::string> devices;
  std::map<std::string, std::string> cards;  // From each GPU to its device.
  bool has_switches = false;
};
SUBLET_RECORD(Passthrough, devices, cards, has_switches)

// Fails if the board cannot keep those GPUs apart from all else. A simulated GPU has a device only
// where the simulated machine has been given one.
Result<Passthrough> passthrough_for(const Machine& machine, const Survey& survey,
                                    std::span<const std::string> gpus);

// Each is safe to repeat. Nothing may have the devices open.
Result<> take_from_host(const Machine& machine, const Passthrough& passthrough);
// A GPU that cannot be reset stays with vfio-pci.
Result<> return_to_host(const Machine& machine, const Passthrough& passthrough);

// The numbers of /dev/vfio/N.
std::set<std::string> groups_of(const Passthrough& passthrough);
// What the firmware must set aside for the devices' memory, in MiB.
int64_t window_for(const Passthrough& passthrough);
bool is_on_the_bus(const host::Path& device);

}  // namespace sublet::agent
