// The simulated NVML's answers about the driver, its cards and how they are joined.
#include <unistd.h>

#include <cstdio>
#include <map>

#include "../mig.hpp"
#include "handles.hpp"

using namespace sim;

namespace {

Status copy(const std::string& text, char* out, unsigned size) {
  if (text.size() >= size) return kInsufficientSize;
  out[text.copy(out, size)] = '\0';
  return kSuccess;
}

}  // namespace

// Neither is ever destroyed, since other threads may still call in while the process exits.
const Driver& sim::loaded_driver() {
  static const auto* const driver = new Driver(Driver::load(locate_root()));
  return *driver;
}

Unit* sim::unit_at(size_t index, int slot) {
  static std::mutex mutex;
  static auto& units = *new std::map<std::pair<size_t, int>, Unit>;
  const Card& card = loaded_driver().cards[index];
  const std::scoped_lock lock(mutex);
  SharedCard*& shared = units.try_emplace({index, -1}, &card).first->second.shared;
  if (shared == nullptr) shared = loaded_driver().open(card, SharedCard::Use::management);
  if (shared == nullptr || loaded_driver().has_fault("lost", card)) return nullptr;
  return &units.try_emplace({index, slot}, &card, shared, slot).first->second;
}

// Its presence is how the agent knows to label a node as simulated.
extern "C" __attribute__((visibility("default"))) void subletSimulatedDriver() {}

Status nvmlInit_v2() {
  while (loaded_driver().has_fault("hang")) usleep(100'000);
  if (loaded_driver().has_fault("mismatch")) return kVersionMismatch;
  return loaded_driver().version.empty() ? kDriverNotLoaded : kSuccess;
}

Status nvmlShutdown() { return kSuccess; }

extern "C" __attribute__((visibility("default"))) const char* nvmlErrorString(Status status) {
  if (status == kVersionMismatch) return "Driver/library version mismatch";
  if (status == kDriverNotLoaded) return "Driver Not Loaded";
  if (status == kFunctionNotFound) return "Function Not Found";
  if (status == kInUse) return "In use by another client";
  if (status == kInsufficientResources) return "Insufficient resources";
  return status == kGpuIsLost ? "GPU is lost" : "Unknown Error";
}

Status nvmlSystemGetDriverVersion(char* out, unsigned size) {
  return copy(loaded_driver().version, out, size);
}
Status nvmlSystemGetCudaDriverVersion_v2(int* out) {
  return give(out, loaded_driver().cuda_version);
}
Status nvmlDeviceGetCount_v2(unsigned* out) { return give(out, loaded_driver().cards.size()); }

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* out) {
  if (index >= loaded_driver().cards.size()) return kInvalidArgument;
  Unit* found = unit_at(index);
  return found == nullptr ? kGpuIsLost : give(out, reinterpret_cast<Device>(found));
}

Status nvmlDeviceGetHandleByUUID(const char* uuid, Device* out) {
  for (unsigned index = 0; index < loaded_driver().cards.size(); ++index) {
    if (loaded_driver().cards[index].uuid == uuid) return nvmlDeviceGetHandleByIndex_v2(index, out);
  }
  return kNotFound;
}

Status nvmlDeviceGetUUID(Device device, char* out, unsigned size) {
  const int slot = unit(device).slot;
  return copy(slot < 0 ? card(device).uuid : mig_uuid(card(device), slot), out, size);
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

Status nvmlDeviceGetPersistenceMode(Device, unsigned* out) {
  return give(out, !loaded_driver().has_fault("no-persistence"));
}

Status nvmlDeviceGetMemoryAffinity(Device device, unsigned size, unsigned long* nodes, unsigned) {
  for (unsigned i = 0; i < size; ++i) nodes[i] = i == 0 ? 1UL << card(device).numa_node : 0;
  return kSuccess;
}

Status nvmlDeviceGetTopologyCommonAncestor(Device first, Device second, unsigned* out) {
  return give(out, card(first).numa_node == card(second).numa_node ? kSameNumaNode : kSameSystem);
}

Status nvmlDeviceGetNvLinkState(Device device, unsigned link, unsigned* active) {
  return link < card(device).nvlinks ? give(active, link > 0 || !has_fault("nvlink", device))
                                     : kNotSupported;
}

Status nvmlDeviceGetNvLinkRemoteDeviceType(Device, unsigned, unsigned* out) {
  return give(out, kRemoteSwitch);
}
Status nvmlDeviceGetNvLinkRemotePciInfo_v2(Device, unsigned, PciInfo*) { return kNotSupported; }

Status nvmlDeviceGetGpuFabricInfo(Device device, FabricInfo* out) {
  if (card(device).nvlinks == 0) return give(out, FabricInfo{.state = kFabricNotSupported});
  return give(out, FabricInfo{.state = loaded_driver().has_fault("no-fabric") ? kFabricInProgress
                                                                              : kFabricCompleted});
}
