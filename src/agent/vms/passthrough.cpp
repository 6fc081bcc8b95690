#include "agent/vms/passthrough.hpp"

#include <bit>

#include "base/log.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

using host::Path;

constexpr std::string_view kVfio = "vfio-pci";

Path bus_of(const Machine& machine) { return machine.root() / "sys/bus/pci/devices"; }
std::string driver_of(const Path& device) { return host::resolve(device / "driver").filename(); }
std::string slot_of(const Path& device) { return device.filename().stem(); }

bool is_nvswitch(const Path& device) {
  return host::read_value(device / "vendor") == "0x10de" &&
         host::read_value(device / "class").starts_with("0x0680");
}

// A VM that has one end of an NVLink can reach the memory at the other.
Result<> check_links(const Survey& survey, const Card& card, std::span<const std::string> gpus) {
  for (const Card& other : survey.cards) {
    const int index = other.facts.index;
    const bool is_linked =
        (card.on_nvswitch && other.on_nvswitch) ||
        (index < std::ssize(card.facts.links) && card.facts.links[index].starts_with("NV"));
    if (is_linked && std::ranges::count(gpus, other.facts.uuid) == 0)
      return internal("GPU {} has an NVLink to GPU {}", card.facts.index, index);
  }
  return {};
}

// All of a group goes together, so it may hold only the chosen cards' own functions, and bridges.
Result<> add_groups(Passthrough& passthrough) {
  const std::vector<std::string> chosen = passthrough.devices;
  for (const Path device : chosen) {
    const std::vector<Path> group = host::list_folder(device / "iommu_group/devices");
    if (group.empty())
      return internal("{} is in no IOMMU group; turn the IOMMU on in the BIOS and the kernel",
                      device.filename().native());
    for (const Path& link : group) {
      const Path member = host::resolve(link);
      if (host::read_value(member / "class").starts_with("0x0604") ||
          std::ranges::count(passthrough.devices, member.native()) > 0)
        continue;
      if (std::ranges::count(chosen, slot_of(member),
                             [](const Path& each) { return slot_of(each); }) == 0)
        return internal("{} shares its IOMMU group with {}", device.filename().native(),
                        member.filename().native());
      passthrough.devices.push_back(member);
    }
  }
  return {};
}

// In a child, since a driver that is in use keeps the writer waiting.
Result<> tell_kernel(const Path& file, const std::string& word) {
  TRY(host::run({.arguments = {"tee", file}, .input = word + "\n", .timeout = 1min}));
  return {};
}

Result<> rebind(const Path& device, std::string_view driver) {
  const std::string address = device.filename();
  TRY(tell_kernel(device / "driver_override", std::string(driver)));
  if (!driver_of(device).empty()) TRY(tell_kernel(device / "driver/unbind", address));
  return tell_kernel(device / "subsystem/drivers_probe", address);
}

void try_on(const Machine& machine, host::Arguments arguments) {
  const auto program = machine.program(arguments.front());
  if (!program) return;
  arguments.front() = *program;
  (void)host::execute({.arguments = std::move(arguments)});
}

}  // namespace

Result<Passthrough> passthrough_for(const Machine& machine, const Survey& survey,
                                    std::span<const std::string> gpus) {
  Passthrough passthrough;
  bool is_switched = false;
  for (const std::string& gpu : gpus) {
    const Card& card = *survey.find(gpu);
    TRY(check_links(survey, card, gpus));
    is_switched |= card.on_nvswitch;
    // NVML gives the domain eight digits, and the kernel four.
    const std::string& pci = card.facts.pci;
    const Path device = host::resolve(
        bus_of(machine) / text::lower(pci.substr(pci.size() - std::min<size_t>(pci.size(), 12))));
    if (device.empty() && machine.is_simulated()) continue;
    if (!host::exists(device / "reset"))
      return internal("the kernel cannot reset GPU {}", card.facts.index);
    passthrough.devices.push_back(passthrough.cards[gpu] = device);
  }
  for (const Path& link : is_switched ? host::list_folder(bus_of(machine)) : std::vector<Path>()) {
    if (!is_nvswitch(link)) continue;
    passthrough.devices.push_back(host::resolve(link));
    passthrough.has_switches = true;
  }
  if (is_switched && !passthrough.has_switches && !machine.is_simulated())
    return internal("its NVSwitches are not PCI devices, so a VM cannot be given them");
  TRY(add_groups(passthrough));
  return passthrough;
}

// The host's services keep the devices open. Those that are not there are no loss.
Result<> take_from_host(const Machine& machine, const Passthrough& passthrough) {
  if (passthrough.devices.empty()) return {};
  (void)host::execute({.arguments = {"modprobe", "-a", "vfio-pci", "vfio_iommu_type1"}});
  if (passthrough.has_switches) try_on(machine, {"systemctl", "stop", "nvidia-fabricmanager"});
  for (const auto& [gpu, device] : passthrough.cards)
    try_on(machine, {"nvidia-smi", "--persistence-mode=0", "-i", gpu});
  for (const std::string& device : passthrough.devices) {
    if (driver_of(device) != kVfio) TRY(rebind(device, kVfio));
    if (driver_of(device) != kVfio) return internal("vfio-pci did not take {}", device);
  }
  return {};
}

Result<> return_to_host(const Machine& machine, const Passthrough& passthrough) {
  for (const Path device : passthrough.devices) {
    const std::string driver = driver_of(device);
    if (driver != kVfio && !driver.empty()) {
      TRY(tell_kernel(device / "driver_override", ""));
      continue;
    }
    if (host::exists(device / "reset")) {
      TRY(about("reset", tell_kernel(device / "reset", "1")));
      log::info("device reset", {{"device", device.filename().native()}});
    }
    TRY(rebind(device, ""));
  }
  for (const auto& [gpu, device] : passthrough.cards)
    try_on(machine, {"nvidia-smi", "--persistence-mode=1", "-i", gpu});
  if (passthrough.has_switches) try_on(machine, {"systemctl", "start", "nvidia-fabricmanager"});
  return {};
}

std::set<std::string> groups_of(const Passthrough& passthrough) {
  std::set<std::string> groups;
  for (const Path device : passthrough.devices)
    groups.insert(host::resolve(device / "iommu_group").filename());
  return groups;
}

// Twice their BARs, since each lies at a multiple of its size behind a bridge of its own.
int64_t window_for(const Passthrough& passthrough) {
  uint64_t bytes = 0;
  for (const Path device : passthrough.devices) {
    const std::string resources = host::read_value(device / "resource");
    const auto lines = text::split(resources, '\n');
    for (size_t bar = 0; bar < std::min<size_t>(lines.size(), 6); ++bar) {
      const auto words = text::words(lines[bar]);
      if (words.size() == 3)
        bytes += text::to_integer(words[1].substr(2), 16).value_or(0) -
                 text::to_integer(words[0].substr(2), 16).value_or(0);
    }
  }
  return std::max(static_cast<int64_t>(std::bit_ceil(2 * bytes)), 32 * kGiB) / kMiB;
}

bool is_on_the_bus(const Path& device) {
  return host::read_file(device / "config", 2).value_or("\xFF\xFF") != "\xFF\xFF";
}

}  // namespace sublet::agent
