#include "agent/gpus/amd_survey.hpp"

#include <dlfcn.h>

#include "agent/gpus/amd_smi.hpp"

namespace sublet::agent {
namespace {

template <class Function, class... Args>
bool amd_call(void* library, const char* name, Args... args) {
  auto* function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr && function(args...) == amd_smi::kSuccess;
}
#define AMD_SMI(name, ...) \
  amd_call<amd_smi::signature::name>(library, #name __VA_OPT__(, ) __VA_ARGS__)

// A pod is given the card's render node, which only the kernel can name.
Result<int> render_minor_of(const host::Path& driver_root, const std::string& pci) {
  for (const host::Path& entry :
       host::list_folder(driver_root / "sys/bus/pci/devices" / pci / "drm")) {
    const std::string name = entry.filename();
    if (const auto minor =
            name.starts_with("renderD") ? text::to_integer(name.substr(7)) : std::nullopt)
      return static_cast<int>(*minor);
  }
  return internal("the kernel shows no render node for {}; a partitioned card is not sold", pci);
}

Result<Card> read_amd_card(void* library, amd_smi::Handle device, const host::Path& driver_root) {
  amd_smi::Named uuid{}, name{};
  unsigned size = amd_smi::kUuidSize;
  uint64_t address = 0, total = 0, used = 0;
  uint32_t processes = 0, numa_node = 0;
  if (!AMD_SMI(amdsmi_get_gpu_device_uuid, device, &size, uuid.text) ||
      !AMD_SMI(amdsmi_get_gpu_asic_info, device, &name) ||
      !AMD_SMI(amdsmi_get_gpu_device_bdf, device, &address) ||
      !AMD_SMI(amdsmi_get_gpu_memory_total, device, amd_smi::kVram, &total) ||
      !AMD_SMI(amdsmi_get_gpu_memory_usage, device, amd_smi::kVram, &used) ||
      !AMD_SMI(amdsmi_get_gpu_process_list, device, &processes, nullptr))
    return internal("AMD SMI cannot read it");
  // An idle card keeps some hundreds of MiB, so only its processes say whether it is in use.
  Card card{.facts = {.uuid = fmt::format("GPU-{}", uuid.text),
                      .model = text::printable(name.text),
                      .pci = fmt::format("{:04x}:{:02x}:{:02x}.{}", address >> 16,
                                         address >> 8 & 255, address >> 3 & 31, address & 7),
                      .memory_bytes = static_cast<int64_t>(total)},
            .busy = processes > 0,
            .persistent = true};
  card.minor = TRY(render_minor_of(driver_root, card.facts.pci));
  card.facts.numa_node = AMD_SMI(amdsmi_topo_get_numa_node_number, device, &numa_node)
                             ? static_cast<int>(numa_node)
                             : -1;
  card.activity = {card.facts.uuid, card.facts.memory_bytes, 0, static_cast<int64_t>(used)};
  if (amd_smi::EngineUsage usage{};
      AMD_SMI(amdsmi_get_gpu_activity, device, &usage) && usage.graphics_percent <= 100)
    card.activity.percent = static_cast<int>(usage.graphics_percent);
  if (amd_smi::ErrorCount errors{}; AMD_SMI(amdsmi_get_gpu_total_ecc_count, device, &errors))
    card.vitals.uncorrected_errors = static_cast<int64_t>(errors.uncorrectable);
  return card;
}

Result<std::vector<amd_smi::Handle>> amd_devices(void* library) {
  std::array<amd_smi::Handle, 64> sockets{}, processors{};
  auto count = static_cast<uint32_t>(sockets.size());
  if (!AMD_SMI(amdsmi_init, amd_smi::kInitGpus) ||
      !AMD_SMI(amdsmi_get_socket_handles, &count, sockets.data()))
    return internal("AMD SMI cannot start; see whether the amdgpu module is loaded");
  std::vector<amd_smi::Handle> devices;
  for (amd_smi::Handle socket : std::span(sockets).first(std::min<size_t>(count, sockets.size()))) {
    auto found = static_cast<uint32_t>(processors.size());
    if (!AMD_SMI(amdsmi_get_processor_handles, socket, &found, processors.data()))
      return internal("AMD SMI cannot list the GPUs");
    devices.insert(devices.end(), processors.begin(),
                   processors.begin() + std::min<uint32_t>(found, processors.size()));
  }
  return devices;
}

}  // namespace

bool has_amd_gpus(const host::Path& driver_root) {
  return host::exists(driver_root / "dev/kfd") && !host::exists(driver_root / "dev/nvidiactl") &&
         !host::exists(driver_root / "proc/driver/nvidia");
}

Result<Survey> survey_amd(const host::Path& driver_root) {
  const host::Path rocm = driver_root / "opt/rocm";
  Survey found{.library = rocm / "lib/libamd_smi.so"};
  void* library = dlopen(found.library.c_str(), RTLD_LAZY);
  const auto version = Version::parse(host::read_value(rocm / ".info/version"));
  if (library == nullptr || !version || *version < Version{6, 2})
    return fail(ErrorKind::unavailable, "no_driver",
                "the node has AMD GPUs, and {} has no AMD SMI from ROCm 6.2 or later",
                rocm.native());
  found.rocm_version = *version;
  found.simulated = dlsym(library, "subletSimulatedDriver") != nullptr;
  for (int index = 0; amd_smi::Handle device : TRY(amd_devices(library))) {
    if (amd_smi::Named driver{}; AMD_SMI(amdsmi_get_gpu_driver_info, device, &driver))
      found.driver_version = text::printable(driver.text, 80);
    if (Result<Card> card = read_amd_card(library, device, driver_root)) {
      card->facts.index = index;
      found.cards.push_back(*std::move(card));
    } else {
      found.silent_cards.push_back(fmt::format("GPU {}: {}", index, card.error().detail));
    }
    ++index;
  }
  AMD_SMI(amdsmi_shut_down);
  return found;
}

}  // namespace sublet::agent
