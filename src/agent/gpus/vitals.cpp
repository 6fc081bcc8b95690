#include "agent/gpus/vitals.hpp"

namespace sublet::agent {

Vitals read_vitals(const Library& library, nvml::Device device) {
  using namespace nvml;
  Vitals vitals;
  unsigned long long wide = 0;
  if (NVML(nvmlDeviceGetTotalEccErrors, device, kUncorrected, kSinceReset, &wide) == kSuccess)
    vitals.uncorrected_errors = static_cast<int64_t>(wide);
  if (unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
      NVML(nvmlDeviceGetRemappedRows, device, &corrected, &uncorrected, &pending, &failed) ==
      kSuccess) {
    vitals.remap_pending = pending != 0;
    vitals.remap_failed = failed != 0;
  }
  unsigned value = 0;
  const auto taken = [&](Status status) {
    return status == kSuccess ? std::optional(static_cast<int>(value)) : std::nullopt;
  };
  vitals.pcie_lanes = taken(NVML(nvmlDeviceGetCurrPcieLinkWidth, device, &value));

  vitals.celsius = taken(NVML(nvmlDeviceGetTemperature, device, kDieSensor, &value));
  vitals.slowdown_celsius =
      taken(NVML(nvmlDeviceGetTemperatureThreshold, device, kSlowdownThreshold, &value));
  vitals.is_throttled =
      NVML(nvmlDeviceGetCurrentClocksThrottleReasons, device, &wide) == kSuccess &&
      (wide & (kThermalSlowdown | kPowerBrake)) != 0;
  return vitals;
}

Result<> print_events(const host::Path& driver_root) {
  using namespace nvml;
  const Library library = TRY(Library::open(driver_root));
  Device events = nullptr;
  unsigned count = 0;
  TRY(library.check(NVML(nvmlEventSetCreate, &events), "make a set of events"));
  TRY(library.check(NVML(nvmlDeviceGetCount_v2, &count), "count the GPUs"));
  // Read now, since a card that has failed may not say.
  std::map<Device, std::string> uuids;
  for (unsigned index = 0; index < count; ++index) {
    Device device = nullptr;
    std::array<char, kTextSize> uuid{};
    if (NVML(nvmlDeviceGetHandleByIndex_v2, index, &device) == kSuccess &&
        NVML(nvmlDeviceGetUUID, device, uuid.data(), kTextSize) == kSuccess &&
        NVML(nvmlDeviceRegisterEvents, device, kXidEvent, events) == kSuccess)
      uuids[device] = uuid.data();
  }
  for (;;) {
    EventData event{};
    const Status status = NVML(nvmlEventSetWait_v2, events, &event, 1000U);
    if (status != kTimeout) TRY(library.check(status, "wait for events"));
    const bool is_xid =
        status == kSuccess && event.type == kXidEvent && uuids.contains(event.device);
    fmt::print("{}\n", is_xid ? fmt::format("{} {}", uuids[event.device], event.data) : "");
    std::fflush(stdout);
  }
}

}  // namespace sublet::agent
