// MIG instances through NVML. Places and sizes are in eighths of the card's memory.
#pragma once

#include "agent/gpus/library.hpp"
#include "protocol/shares.hpp"

namespace sublet::agent::mig {

struct Instance {
  int first_eighth = 0;
  int id = 0;
  // Both are set once it has a compute instance.
  std::optional<std::string> uuid;
  std::optional<int> compute_id;
};
SUBLET_RECORD(Instance, first_eighth, id, uuid, compute_id)

// One for each size. Where two have the same memory, the smaller, which fits in more places.
std::vector<protocol::MigProfile> profiles_of(const Library& library, nvml::Device device);
std::vector<Instance> instances_on(const Library& library, nvml::Device device);

// Refuses a place that the driver does not list for the size. Replaces an unused instance there.
Result<Instance> create(const Library& library, nvml::Device device, int64_t eighths,
                        int first_eighth);
// Safe to repeat.
Result<> remove(const Library& library, nvml::Device device, int first_eighth);

// The device files that give a process this instance and no other, relative to /dev.
Result<std::vector<std::string>> capabilities_of(const host::Path& driver_root, int card_minor,
                                                 const Instance& instance);

}  // namespace sublet::agent::mig
