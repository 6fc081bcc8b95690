// The part of NVML that Sublet calls, answered from a simulated driver.
#include "agent/gpus/nvml.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "driver.hpp"

namespace {

using namespace sublet::agent::nvml;

constexpr uint64_t kMiB = uint64_t{1} << 20;

sim::Driver driver;

const sim::Card& card(Device device) { return *reinterpret_cast<const sim::Card*>(device); }

Status copy(const std::string& text, char* out, unsigned size) {
  if (text.size() >= size) return kInsufficientSize;
  out[text.copy(out, size)] = '\0';
  return kSuccess;
}

template <class T, class V>
Status give(T* out, V value) {
  *out = static_cast<T>(value);
  return kSuccess;
}

}  // namespace

extern "C" {

#define SUBLET_DECLARE(name, ...) signature::name name;
SUBLET_NVML_FUNCTIONS(SUBLET_DECLARE)

// Its presence is how the agent knows to label a node as simulated.
void subletSimulatedDriver() {}

Status nvmlInit_v2() {
  driver = sim::Driver::load(sim::locate_root());
  while (driver.has_fault("hang")) usleep(100'000);
  if (driver.has_fault("mismatch")) return kVersionMismatch;
  return driver.version.empty() ? kDriverNotLoaded : kSuccess;
}

Status nvmlShutdown() { return kSuccess; }

const char* nvmlErrorString(Status status) {
  if (status == kVersionMismatch) return "Driver/library version mismatch";
  if (status == kDriverNotLoaded) return "Driver Not Loaded";
  return status == kGpuIsLost ? "GPU is lost" : "Unknown Error";
}

Status nvmlSystemGetDriverVersion(char* out, unsigned size) {
  return copy(driver.version, out, size);
}
Status nvmlSystemGetCudaDriverVersion_v2(int* out) { return give(out, driver.cuda_version); }
Status nvmlDeviceGetCount_v2(unsigned* out) { return give(out, driver.cards.size()); }

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* out) {
  if (index >= driver.cards.size()) return kInvalidArgument;
  if (driver.has_fault("lost", driver.cards[index])) return kGpuIsLost;
  return give(out, reinterpret_cast<Device>(&driver.cards[index]));
}

Status nvmlDeviceGetUUID(Device device, char* out, unsigned size) {
  return copy(card(device).uuid, out, size);
}
Status nvmlDeviceGetName(Device device, char* out, unsigned size) {
  return copy(card(device).name, out, size);
}
Status nvmlDeviceGetSerial(Device device, char* out, unsigned size) {
  return copy(card(device).serial, out, size);
}
Status nvmlDeviceGetMinorNumber(Device device, unsigned* out) {
  return give(out, card(device).minor);
}

Status nvmlDeviceGetPciInfo_v3(Device device, PciInfo* out) {
  *out = {.bus = card(device).bus};
  std::snprintf(out->bus_id, sizeof out->bus_id, "00000000:%02X:00.0", out->bus);
  return kSuccess;
}

Status nvmlDeviceGetMemoryInfo_v2(Device device, Memory* out) {
  if (out->version != kMemoryVersion) return kArgumentVersionMismatch;
  const bool in_use =
      driver.has_fault("process", card(device)) || driver.has_fault("memory", card(device));
  out->total = card(device).total_mib * kMiB;
  out->reserved = card(device).reserved_mib * kMiB;
  out->used = in_use ? out->total / 4 : 0;
  out->free = out->total - out->reserved - out->used;
  return kSuccess;
}

Status nvmlDeviceGetUtilizationRates(Device device, Utilisation* out) {
  return give(out, driver.has_fault("process", card(device)) ? Utilisation{75, 25} : Utilisation{});
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count, ProcessInfo* out) {
  if (!driver.has_fault("process", card(device))) return give(count, 0);
  if (std::exchange(*count, 1) == 0) return kInsufficientSize;
  return give(out, ProcessInfo{1, card(device).total_mib * kMiB / 4, ~0U, ~0U});
}

Status nvmlDeviceGetGraphicsRunningProcesses_v3(Device, unsigned* count, ProcessInfo*) {
  return give(count, 0);
}
Status nvmlDeviceGetPersistenceMode(Device, unsigned* out) {
  return give(out, !driver.has_fault("no-persistence"));
}

Status nvmlDeviceGetMigMode(Device, unsigned* current, unsigned* pending) {
  *pending = 0;
  return give(current, 0);
}

Status nvmlDeviceGetMemoryAffinity(Device device, unsigned size, unsigned long* nodes, unsigned) {
  for (unsigned i = 0; i < size; ++i) nodes[i] = i == 0 ? 1UL << card(device).numa_node : 0;
  return kSuccess;
}

Status nvmlDeviceGetTopologyCommonAncestor(Device first, Device second, unsigned* out) {
  return give(out, card(first).numa_node == card(second).numa_node ? kSameNumaNode : kSameSystem);
}

Status nvmlDeviceGetNvLinkState(Device device, unsigned link, unsigned* active) {
  return link < card(device).nvlinks ? give(active, 1) : kNotSupported;
}

Status nvmlDeviceGetNvLinkRemoteDeviceType(Device, unsigned, unsigned* out) {
  return give(out, kRemoteSwitch);
}
Status nvmlDeviceGetNvLinkRemotePciInfo_v2(Device, unsigned, PciInfo*) { return kNotSupported; }

Status nvmlDeviceGetGpuFabricInfo(Device device, FabricInfo* out) {
  if (card(device).nvlinks == 0) return give(out, FabricInfo{.state = kFabricNotSupported});
  return give(out, FabricInfo{.state = driver.has_fault("no-fabric") ? kFabricInProgress
                                                                     : kFabricCompleted});
}
}
