#include "agent/gpus/survey.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include "agent/gpus/amd_survey.hpp"

namespace sublet::agent {
namespace {

using namespace nvml;

// In whole pages of 2 MiB.
int64_t eighth_of(const Activity& card) {
  const int64_t usable = card.total_bytes - card.reserved_bytes;
  return (usable - usable / kMarginParts) / Eighths::kPerGpu / (2 * kMiB) * 2 * kMiB;
}

Result<Card> read_card(const Library& library, Device device) {
  Card card{.activity = TRY(read_activity(library, device))};
  card.facts.uuid = card.activity.uuid;
  card.facts.memory_bytes = card.activity.total_bytes;
  card.facts.bytes_per_eighth = eighth_of(card.activity);
  std::array<char, kTextSize> text{};
  TRY(library.check(NVML(nvmlDeviceGetName, device, text.data(), kTextSize), "read its name"));
  card.facts.model = text.data();
  if (NVML(nvmlDeviceGetSerial, device, text.data(), kTextSize) == kSuccess)
    card.facts.serial = text.data();
  if (NVML(nvmlDeviceGetVbiosVersion, device, text.data(), kTextSize) == kSuccess)
    card.facts.firmware = text.data();
  card.vitals = read_vitals(library, device);

  unsigned value = 0, pending = 0;
  TRY(library.check(NVML(nvmlDeviceGetMinorNumber, device, &value), "find its device file"));
  card.minor = static_cast<int>(value);
  PciInfo pci{};
  TRY(library.check(NVML(nvmlDeviceGetPciInfo_v3, device, &pci), "read its PCI address"));
  card.facts.pci = pci.bus_id;
  card.persistent = NVML(nvmlDeviceGetPersistenceMode, device, &value) == kSuccess && value != 0;
  card.mig = NVML(nvmlDeviceGetMigMode, device, &value, &pending) == kSuccess && value != 0;
  if (card.mig) {
    card.facts.mig_profiles = mig::profiles_of(library, device);
    card.instances = mig::instances_on(library, device);
  }
  card.busy = !card.instances.empty() || !card.activity.processes.empty() ||
              (!card.mig && card.activity.used_bytes > kIdleBytes);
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
    for (const auto& [far_end, count] : nvlinks[from]) cards[from].vitals.nvlinks += count;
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
  if (has_amd_gpus(driver_root)) return survey_amd(driver_root);
  const Library library = TRY(Library::open(driver_root));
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
  return json::parse<Survey>(TRY(ask_driver(driver_command("gpu-survey", driver_root), timeout)));
}

}  // namespace sublet::agent
