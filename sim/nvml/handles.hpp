// What the simulated NVML's handles lead to.
#pragma once

#include <utility>

#include "../card.hpp"
#include "../driver.hpp"
#include "agent/gpus/nvml.hpp"

namespace sim {

using namespace sublet::agent::nvml;

// A card; or a MIG instance, its compute instance and its device, which have one handle here.
struct Unit {
  const Card* card = nullptr;
  SharedCard* shared = nullptr;
  int slot = -1;
};

const Driver& loaded_driver();
// Null if the card does not answer.
Unit* unit_at(size_t index, int slot = -1);

inline const Unit& unit(Device device) { return *reinterpret_cast<const Unit*>(device); }
inline const Card& card(Device device) { return *unit(device).card; }
inline CardState look(Device device) { return unit(device).shared->look(); }
inline bool has_fault(const char* name, Device device) {
  return loaded_driver().has_fault(name, card(device));
}

template <class T, class V>
Status give(T* out, V value) {
  *out = static_cast<T>(value);
  return kSuccess;
}

// Fills a caller's array, or says how large it must be.
template <class T>
Status give_list(const std::vector<T>& all, unsigned* count, T* out) {
  if (std::exchange(*count, all.size()) < all.size() || (out == nullptr && !all.empty()))
    return kInsufficientSize;
  std::copy(all.begin(), all.end(), out);
  return kSuccess;
}

}  // namespace sim

#define SUBLET_DECLARE(name, ...) \
  extern "C" __attribute__((visibility("default"))) sublet::agent::nvml::signature::name name;
SUBLET_NVML_FUNCTIONS(SUBLET_DECLARE)
SUBLET_NVML_R615_FUNCTIONS(SUBLET_DECLARE)
#undef SUBLET_DECLARE
