// The state of a simulated driver, kept in files beneath its root:
//
//   lib/firmware/nvidia/VERSION/gsp_simulated.bin  The cards. Pods get it as they do firmware.
//   dev/nvidiaN   Card N itself: see card.hpp. A card is visible only where this file is.
//   faults/NAME   Injected by creating the file. docs/hardware.md lists them.
#pragma once

#include <cstdint>

#include <string>
#include <vector>
#include "card.hpp"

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
  SharedCard* open(const Card& card, SharedCard::Use use) const {
    return SharedCard::open(device_of(card), use);
  }
  std::string device_of(const Card& card) const {
    return root + "/dev/nvidia" + std::to_string(card.minor);
  }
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
