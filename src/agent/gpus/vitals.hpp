// A card's counters and sensors. Each is empty where the card or the driver does not have it.
#pragma once

#include "agent/gpus/library.hpp"

namespace sublet::agent {

struct Vitals {
  std::optional<int64_t> uncorrected_errors;  // Since its last reset.
  bool remap_pending = false;
  bool remap_failed = false;
  std::optional<int> pcie_lanes;

  std::optional<int> celsius;
  std::optional<int> slowdown_celsius;
  bool is_throttled = false;  // By the hardware, for heat or power. A power cap does not count.
  int nvlinks = 0;
};
SUBLET_RECORD(Vitals, uncorrected_errors, remap_pending, remap_failed, pcie_lanes, celsius,
              slowdown_celsius, is_throttled, nvlinks)

// Leaves `nvlinks` to the survey, which counts them for the topology.
Vitals read_vitals(const Library& library, nvml::Device device);

// Prints "UUID XID" for each Xid that NVML reports, and an empty line each second, until it is
// killed.
Result<> print_events(const host::Path& driver_root);

}  // namespace sublet::agent
