#include "control/metal/differences.hpp"

#include <algorithm>

namespace sublet::control::metal {
namespace {

using Names = std::vector<std::string>;

void compare(Names& all, std::string_view kind, const protocol::NamedValues& expected,
             const protocol::NamedValues& found) {
  for (const auto& [name, value] : expected) {
    const auto has = found.find(name);
    if (has == found.end() || has->second != value)
      all.push_back(fmt::format("{} {} is {}, and should be {}", kind, name,
                                has == found.end() ? "missing" : has->second, value));
  }
}

void compare(Names& all, std::string_view kind, const Names& expected, const Names& found) {
  for (const std::string& name : expected) {
    if (std::ranges::count(found, name) < std::ranges::count(expected, name))
      all.push_back(fmt::format("{} {} is missing", kind, name));
  }
  for (const std::string& name : found) {
    if (std::ranges::count(expected, name) == 0)
      all.push_back(fmt::format("{} {} is new", kind, name));
  }
}

template <class Part>
Names serials_of(const std::vector<Part>& parts) {
  Names all;
  all.reserve(parts.size());
  for (const Part& part : parts)
    all.push_back(part.bytes > 0 ? fmt::format("{} ({} bytes)", part.serial, part.bytes)
                                 : part.serial);
  return all;
}

}  // namespace

protocol::BmcReading expected_of(protocol::BmcReading enrolled,
                                 const std::optional<protocol::MetalBaseline>& baseline) {
  if (!baseline) return enrolled;
  for (const auto& [name, value] : baseline->firmware) enrolled.firmware[name] = value;
  for (const auto& [name, value] : baseline->bios) enrolled.bios[name] = value;
  return enrolled;
}

Names differences(const protocol::BmcReading& expected, const protocol::BmcReading& found) {
  Names all;
  compare(all, "GPU", serials_of(expected.gpus), serials_of(found.gpus));
  compare(all, "the BMC's account", expected.accounts, found.accounts);
  compare(all, "firmware", expected.firmware, found.firmware);
  compare(all, "the BIOS setting", expected.bios, found.bios);
  return all;
}

Names differences(const protocol::SeenHardware& expected, const protocol::SeenHardware& found) {
  Names all;
  compare(all, "drive", serials_of(expected.drives), serials_of(found.drives));
  compare(all, "GPU", expected.gpus, found.gpus);
  compare(all, "NVSwitch", expected.nvswitches, found.nvswitches);
  compare(all, "adapter", expected.adapters, found.adapters);
  if (found.cpus < expected.cpus)
    all.push_back(fmt::format("it has {} CPUs of {}", found.cpus, expected.cpus));
  // The firmware keeps a little more or less from one boot to the next.
  if (found.memory_bytes < expected.memory_bytes - expected.memory_bytes / 100)
    all.push_back(fmt::format("it has {} of RAM, and had {}", describe_size(found.memory_bytes),
                              describe_size(expected.memory_bytes)));
  return all;
}

Names unseen(const protocol::BmcReading& listed, const protocol::SeenHardware& found) {
  Names all;
  for (const auto& [kind, wanted, seen] :
       {std::tuple("GPUs", listed.gpus.size(), found.gpus.size()),
        {"drives", listed.drives.size(), found.drives.size()}}) {
    if (seen < wanted)
      all.push_back(fmt::format("the installer sees {} of its {} {}", seen, wanted, kind));
  }
  return all;
}

}  // namespace sublet::control::metal
