// The MIG instances that a simulated card can be cut into.
#pragma once

#include <array>
#include <string>

#include "driver.hpp"

namespace sim {

struct MigProfile {
  unsigned nvml_number;
  unsigned compute_slices;
  unsigned slots;
  unsigned starts;  // A bit for each slot at which it may begin.
  unsigned multiprocessors;
  uint64_t h100_mib;
};

// The 1g, 2g and 3g sizes are those in the H100 capture. The others follow their pattern.
constexpr std::array kMigProfiles{
    MigProfile{0, 1, 1, 0x7F, 16, 9984}, MigProfile{1, 2, 2, 0x15, 32, 20096},
    MigProfile{2, 3, 4, 0x11, 60, 40448}, MigProfile{3, 4, 4, 0x01, 64, 40448},
    MigProfile{4, 7, 8, 0x01, 132, 81024}};

// `number` counts from 1, as Engine::profile does.
inline const MigProfile& mig_profile(unsigned number) {
  return kMigProfiles[(number - 1) % kMigProfiles.size()];
}

inline uint64_t mib_of(const Card& card, const MigProfile& profile) {
  return profile.h100_mib * card.total_mib / 81559;
}

inline std::string mig_uuid(const Card& card, unsigned slot) {
  return "MIG" + card.uuid.substr(3, card.uuid.size() - 4) + std::to_string(slot);
}

// An instance's id is its first slot and one more. Its compute instance has the next minor number.
inline unsigned capability_minor(unsigned card_minor, unsigned slot) {
  return 3 + 135 * card_minor + 9 * (slot + 1);
}

inline std::string capability_device(const std::string& root, unsigned minor) {
  return root + "/dev/nvidia-caps/nvidia-cap" + std::to_string(minor);
}

}  // namespace sim
