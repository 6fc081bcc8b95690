// The state of a simulated driver, kept in files beneath its root:
//
//   lib/firmware/nvidia/VERSION/gsp_simulated.bin   The cards. Pods get it as they do real
//   firmware. dev/nvidiaN                                     A card is visible only where its
//   device is. faults/NAME                                     Injected by creating the file:
//     lost-N        card N has fallen off the bus
//     process-N     a process holds memory on card N, and keeps it 75% busy
//     memory-N      memory is in use on card N, with no process to show for it
//     no-persistence, no-fabric, mismatch, hang
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sim {

struct Card {
  unsigned minor = 0;
  std::string uuid;
  std::string serial;
  unsigned bus = 0;
  unsigned numa_node = 0;
  unsigned nvlinks = 0;
  uint64_t total_mib = 0;
  uint64_t reserved_mib = 0;
  std::string name;
};

struct Driver {
  // Has no version if there is no driver at the root.
  static Driver load(const std::string& root);
  bool has_fault(const std::string& name) const;
  bool has_fault(const std::string& name, const Card& card) const {
    return has_fault(name + "-" + std::to_string(card.minor));
  }

  std::string root;
  std::string version;
  int cuda_version = 0;
  std::vector<Card> cards;
};

// Each program that holds the driver's code knows where it stands beneath the root.
std::string locate_root();

}  // namespace sim
