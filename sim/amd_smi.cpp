// A simulated libamd_smi.so. Its cards are listed in ROOT/opt/rocm/simulated-cards, and it runs
// nothing.
#include "agent/gpus/amd_smi.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "driver.hpp"

namespace {

using namespace sublet::agent::amd_smi;

constexpr Status kInvalid = 1, kNotStarted = 32;

sim::Driver& driver() {
  static sim::Driver loaded;
  return loaded;
}

const sim::Card* card_of(Handle handle) {
  const auto* card = static_cast<const sim::Card*>(handle);
  return driver().has_fault("lost", *card) ? nullptr : card;
}

template <class Read>
Status read_card(Handle handle, Read read) {
  const sim::Card* card = card_of(handle);
  if (card != nullptr) read(*card);
  return card != nullptr ? kSuccess : kInvalid;
}

void put_text(char* to, const std::string& text) { std::memcpy(to, text.c_str(), text.size() + 1); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's, and the mark is NVML's.
void subletSimulatedDriver() {}

Status amdsmi_init(uint64_t flags) {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&amdsmi_init), &info);
  const auto rocm = std::filesystem::path(info.dli_fname).parent_path().parent_path();
  driver() = {.root = rocm.parent_path().parent_path()};
  std::ifstream file(rocm / "simulated-cards");
  file >> driver().version;
  for (sim::Card card; file >> card.minor >> card.uuid >> card.bus >> card.numa_node >>
                       card.total_mib >> card.reserved_mib >> std::ws;) {
    std::getline(file, card.name);
    driver().cards.push_back(card);
  }
  return (flags & kInitGpus) == 0 || driver().cards.empty() ? kNotStarted : kSuccess;
}

Status amdsmi_shut_down() { return kSuccess; }

// Each card is a socket of its own.
Status amdsmi_get_socket_handles(uint32_t* count, Handle* sockets) {
  *count = std::min<uint32_t>(sockets == nullptr ? UINT32_MAX : *count, driver().cards.size());
  for (uint32_t index = 0; sockets != nullptr && index < *count; ++index)
    sockets[index] = &driver().cards[index];
  return kSuccess;
}

Status amdsmi_get_processor_handles(Handle socket, uint32_t* count, Handle* processors) {
  if (processors != nullptr) *processors = socket;
  *count = 1;
  return kSuccess;
}

Status amdsmi_get_gpu_device_uuid(Handle handle, unsigned* size, char* uuid) {
  if (std::exchange(*size, kUuidSize) < kUuidSize) return kInvalid;
  return read_card(handle, [&](const sim::Card& card) { put_text(uuid, card.uuid); });
}

Status amdsmi_get_gpu_device_bdf(Handle handle, uint64_t* address) {
  return read_card(handle, [&](const sim::Card& card) { *address = uint64_t{card.bus} << 8; });
}

Status amdsmi_get_gpu_asic_info(Handle handle, Named* name) {
  return read_card(handle, [&](const sim::Card& card) { put_text(name->text, card.name); });
}

Status amdsmi_get_gpu_driver_info(Handle handle, Named* version) {
  return read_card(handle, [&](const sim::Card&) { put_text(version->text, driver().version); });
}

Status amdsmi_get_gpu_memory_total(Handle handle, uint32_t, uint64_t* bytes) {
  return read_card(handle, [&](const sim::Card& card) { *bytes = card.total_mib * sim::kMiB; });
}

Status amdsmi_get_gpu_memory_usage(Handle handle, uint32_t, uint64_t* bytes) {
  return read_card(handle, [&](const sim::Card& card) { *bytes = card.reserved_mib * sim::kMiB; });
}

Status amdsmi_get_gpu_activity(Handle handle, EngineUsage* usage) {
  return read_card(handle, [&](const sim::Card& card) {
    usage->graphics_percent = driver().has_fault("busy", card) ? 100 : 0;
  });
}

Status amdsmi_get_gpu_total_ecc_count(Handle handle, ErrorCount* errors) {
  return read_card(handle, [&](const sim::Card& card) {
    errors->uncorrectable = driver().has_fault("ecc", card) ? 1 : 0;
  });
}

Status amdsmi_get_gpu_process_list(Handle handle, uint32_t* count, void*) {
  return read_card(
      handle, [&](const sim::Card& card) { *count = driver().has_fault("busy", card) ? 1 : 0; });
}

Status amdsmi_topo_get_numa_node_number(Handle handle, uint32_t* node) {
  return read_card(handle, [&](const sim::Card& card) { *node = card.numa_node; });
}
// NOLINTEND(readability-identifier-naming)
}
#pragma GCC visibility pop
