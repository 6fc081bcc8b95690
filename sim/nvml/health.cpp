// The simulated NVML's counters, sensors and events.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>

#include "handles.hpp"

using namespace sim;

namespace {

// It follows ROOT/events, in which each line is a card's number and an Xid.
struct EventSet {
  std::ifstream lines{loaded_driver().root + "/events", std::ios::ate};
  std::map<unsigned, Device> cards;
};

}  // namespace

Status nvmlDeviceGetVbiosVersion(Device, char* out, unsigned size) {
  return std::snprintf(out, size, "96.00.SIM.01") < static_cast<int>(size) ? kSuccess
                                                                           : kInsufficientSize;
}

Status nvmlDeviceGetTotalEccErrors(Device device, unsigned kind, unsigned,
                                   unsigned long long* out) {
  return give(out, kind == kUncorrected && has_fault("ecc", device) ? 2 : 0);
}

Status nvmlDeviceGetRemappedRows(Device device, unsigned* corrected, unsigned* uncorrected,
                                 unsigned* pending, unsigned* failed) {
  give(corrected, 0);
  give(uncorrected, has_fault("remap", device));
  give(pending, *uncorrected);
  return give(failed, has_fault("remap-failed", device));
}

Status nvmlDeviceGetCurrPcieLinkWidth(Device device, unsigned* out) {
  return give(out, has_fault("pcie", device) ? 8 : 16);
}
Status nvmlDeviceGetTemperature(Device device, unsigned, unsigned* out) {
  return give(out, has_fault("hot", device) ? 91 : 34);
}
Status nvmlDeviceGetTemperatureThreshold(Device, unsigned, unsigned* out) { return give(out, 89); }

Status nvmlDeviceGetCurrentClocksThrottleReasons(Device device, unsigned long long* out) {
  return give(out, has_fault("hot", device)         ? kThermalSlowdown
                   : has_fault("throttled", device) ? kPowerBrake
                                                    : 0);
}

Status nvmlEventSetCreate(Device* out) { return give(out, reinterpret_cast<Device>(new EventSet)); }

Status nvmlDeviceRegisterEvents(Device device, unsigned long long, Device set) {
  reinterpret_cast<EventSet*>(set)->cards[card(device).minor] = device;
  return kSuccess;
}

Status nvmlEventSetWait_v2(Device set, EventData* out, unsigned timeout_ms) {
  auto& [lines, cards] = *reinterpret_cast<EventSet*>(set);
  constexpr unsigned kStepMs = 50;
  for (unsigned waited = 0; waited < timeout_ms; waited += kStepMs) {
    lines.clear();
    for (unsigned minor = 0, xid = 0; lines >> minor >> xid;) {
      if (cards.contains(minor)) return give(out, EventData{cards[minor], kXidEvent, xid});
    }
    usleep(kStepMs * 1000);
  }
  return kTimeout;
}
