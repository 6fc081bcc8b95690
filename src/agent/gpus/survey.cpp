#include "agent/gpus/survey.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>

#include "agent/gpus/nvml.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

using namespace nvml;

// An idle card shows a few MiB in use; a CUDA context takes hundreds.
constexpr int64_t kIdleBytes = 64 * kMiB;

class Library {
 public:
  static Result<Library> open(const host::Path& root) {
    std::string path = "libnvidia-ml.so.1";
    for (const char* folder :
         {"usr/lib64", "usr/lib/x86_64-linux-gnu", "usr/lib/aarch64-linux-gnu"}) {
      if (root != "/" && host::exists(root / folder / path)) path = root / folder / path;
    }
    void* handle = root == "/" || path.contains('/') ? dlopen(path.c_str(), RTLD_LAZY) : nullptr;
    if (handle != nullptr) return Library(handle);
    return fail(ErrorKind::unavailable, "no_driver", "there is no libnvidia-ml.so.1 beneath {}",
                root.native());
  }

  bool has(const char* name) const { return dlsym(handle_, name) != nullptr; }

  template <class Function, class... Args>
  Status call(const char* name, Args... args) const {
    auto* function = reinterpret_cast<Function*>(dlsym(handle_, name));
    return function == nullptr ? kFunctionNotFound : function(args...);
  }

  Result<> check(Status status, std::string_view action) const {
    if (status == kSuccess) return {};
    auto* describe = reinterpret_cast<const char* (*)(Status)>(dlsym(handle_, "nvmlErrorString"));
    return internal("NVML cannot {}: {}", action, describe == nullptr ? "" : describe(status));
  }

  std::string path() const {
    link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return map->l_name;
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

#define NVML(name, ...) library.call<signature::name>(#name __VA_OPT__(, ) __VA_ARGS__)

Result<bool> is_busy(const Library& library, Device device, int64_t used_bytes) {
  // Asked with no room, each list answers "insufficient size" exactly when it has an entry.
  unsigned compute = 0, graphics = 0;
  const Status listed = NVML(nvmlDeviceGetComputeRunningProcesses_v3, device, &compute, nullptr);
  if (listed == kInsufficientSize || NVML(nvmlDeviceGetGraphicsRunningProcesses_v3, device,
                                          &graphics, nullptr) == kInsufficientSize) {
    return true;
  }
  if (listed != kNotSupported) TRY(library.check(listed, "list its processes"));
  return used_bytes > kIdleBytes;
}

Result<Card> read_card(const Library& library, Device device) {
  Card card;
  std::array<char, kTextSize> text{};
  TRY(library.check(NVML(nvmlDeviceGetUUID, device, text.data(), kTextSize), "read its UUID"));
  card.facts.uuid = text.data();
  TRY(library.check(NVML(nvmlDeviceGetName, device, text.data(), kTextSize), "read its name"));
  card.facts.model = text.data();
  if (NVML(nvmlDeviceGetSerial, device, text.data(), kTextSize) == kSuccess)
    card.facts.serial = text.data();
  unsigned value = 0, pending = 0;
  TRY(library.check(NVML(nvmlDeviceGetMinorNumber, device, &value), "find its device file"));
  card.minor = static_cast<int>(value);
  PciInfo pci{};
  TRY(library.check(NVML(nvmlDeviceGetPciInfo_v3, device, &pci), "read its PCI address"));
  card.facts.pci = pci.bus_id;
  Memory memory{.version = kMemoryVersion};
  TRY(library.check(NVML(nvmlDeviceGetMemoryInfo_v2, device, &memory), "read its memory"));
  card.facts.memory_bytes = static_cast<int64_t>(memory.total);
  // Drivers differ on whether `used` includes `reserved`, but not on `free`.
  card.memory_used_bytes = static_cast<int64_t>(memory.total - memory.reserved - memory.free);
  if (Utilisation use{}; NVML(nvmlDeviceGetUtilizationRates, device, &use) == kSuccess)
    card.percent_busy = static_cast<int>(use.gpu);
  card.persistent = NVML(nvmlDeviceGetPersistenceMode, device, &value) == kSuccess && value != 0;
  card.mig = NVML(nvmlDeviceGetMigMode, device, &value, &pending) == kSuccess && value != 0;
  card.busy = card.mig || TRY(is_busy(library, device, card.memory_used_bytes));
  unsigned long nodes = 0;
  const bool located =
      NVML(nvmlDeviceGetMemoryAffinity, device, 1U, &nodes, kAffinityScopeNode) == kSuccess &&
      nodes != 0;
  card.facts.numa_node = located ? std::countr_zero(nodes) : -1;
  FabricInfo fabric{};
  if (NVML(nvmlDeviceGetGpuFabricInfo, device, &fabric) == kSuccess &&
      fabric.state != kFabricNotSupported) {
    card.fabric_ready = fabric.state == kFabricCompleted && fabric.status == kSuccess;
  }
  return card;
}

// The number of live NVLinks to each PCI address; those that go to an NVSwitch count under "".
std::map<std::string, int> count_nvlinks(const Library& library, Device device) {
  std::map<std::string, int> links;
  for (unsigned link = 0; link < kMostNvLinks; ++link) {
    unsigned active = 0, type = 0;
    PciInfo remote{};
    if (NVML(nvmlDeviceGetNvLinkState, device, link, &active) != kSuccess || active == 0) continue;
    if (NVML(nvmlDeviceGetNvLinkRemoteDeviceType, device, link, &type) == kSuccess &&
        type == kRemoteSwitch) {
      ++links[""];
    } else if (NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2, device, link, &remote) == kSuccess) {
      ++links[remote.bus_id];
    }
  }
  return links;
}

std::string pci_path(const Library& library, Device first, Device second) {
  unsigned level = kSameSystem;
  NVML(nvmlDeviceGetTopologyCommonAncestor, first, second, &level);
  if (level <= kSameSwitch) return "PIX";
  if (level == kSameSwitches) return "PXB";
  if (level == kSameHostBridge) return "PHB";
  return level == kSameNumaNode ? "NODE" : "SYS";
}

void add_topology(const Library& library, std::span<const Device> devices, std::span<Card> cards) {
  std::vector<std::map<std::string, int>> nvlinks;
  for (Device device : devices) nvlinks.push_back(count_nvlinks(library, device));
  for (size_t from = 0; from < cards.size(); ++from) {
    cards[from].on_nvswitch = nvlinks[from][""] > 0;
    for (size_t to = 0; to < cards.size(); ++to) {
      const int links =
          nvlinks[from][cards[to].facts.pci] + std::min(nvlinks[from][""], nvlinks[to][""]);
      cards[from].facts.links.push_back(from == to ? "X"
                                        : links > 0
                                            ? fmt::format("NV{}", links)
                                            : pci_path(library, devices[from], devices[to]));
    }
  }
}

}  // namespace

const Card* Survey::find(std::string_view uuid) const {
  const auto card =
      std::ranges::find(cards, uuid, [](const Card& each) { return each.facts.uuid; });
  return card == cards.end() ? nullptr : &*card;
}

Result<Survey> survey_here(const host::Path& driver_root) {
  const Library library = TRY(Library::open(driver_root));
  TRY(library.check(NVML(nvmlInit_v2), "start"));
  Survey found{.library = library.path(), .simulated = library.has("subletSimulatedDriver")};
  std::array<char, kTextSize> version{};
  int cuda = 0;
  unsigned count = 0;
  TRY(library.check(NVML(nvmlSystemGetDriverVersion, version.data(), kTextSize),
                    "read the driver's version"));
  TRY(library.check(NVML(nvmlSystemGetCudaDriverVersion_v2, &cuda), "read the CUDA version"));
  TRY(library.check(NVML(nvmlDeviceGetCount_v2, &count), "count the GPUs"));
  found.driver_version = version.data();
  found.cuda_version = {cuda / 1000, cuda % 1000 / 10};

  std::vector<Device> devices;
  for (unsigned index = 0; index < count; ++index) {
    Device device = nullptr;
    const Result<> reached =
        library.check(NVML(nvmlDeviceGetHandleByIndex_v2, index, &device), "reach it");
    Result<Card> card = reached ? read_card(library, device) : std::unexpected(reached.error());
    if (!card) {
      found.silent_cards.push_back(fmt::format("GPU {}: {}", index, card.error().detail));
      continue;
    }
    card->facts.index = static_cast<int>(index);
    found.cards.push_back(*std::move(card));
    devices.push_back(device);
  }
  add_topology(library, devices, found.cards);
  NVML(nvmlShutdown);
  return found;
}

Result<Survey> survey(const host::Path& driver_root, Duration timeout) {
  // Through /proc, so that the child is this very version even after an upgrade.
  const auto outcome = host::execute(
      {.arguments = {fmt::format("/proc/{}/exe", getpid()), "gpu-survey", driver_root},
       .orphan_signal = SIGKILL,
       .timeout = timeout});
  if (!outcome && outcome.error().code == "timed_out") {
    return internal("the NVIDIA driver did not answer within {}", format_duration(timeout));
  }
  if (TRY(outcome).status == 0) return json::parse<Survey>(outcome->output);
  std::string_view complaint = text::trim(outcome->errors);
  if (complaint.starts_with("error: ")) complaint.remove_prefix(7);
  return internal("{}",
                  complaint.empty() ? "the NVIDIA driver crashed" : text::printable(complaint));
}

}  // namespace sublet::agent
