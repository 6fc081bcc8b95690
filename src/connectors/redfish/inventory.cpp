#include "connectors/redfish/inventory.hpp"

#include "base/text.hpp"

namespace sublet::connectors::redfish {
namespace {

using protocol::BmcPart;
using protocol::BmcReading;

std::string plain(const Resource& value) { return text::printable(text::trim(value.text())); }

Result<Resource> host_among(std::vector<Resource> systems) {
  std::erase_if(systems, [](const Resource& system) {
    return !system["Actions"]["#ComputerSystem.Reset"]["target"];
  });
  // A baseboard that can be reset still has nothing to boot.
  if (systems.size() > 1)
    std::erase_if(systems, [](const Resource& system) { return !system["Boot"]; });
  if (systems.size() == 1) return systems.front();
  return incomplete("the BMC shows {} systems that can be reset and booted, and one is needed",
                    systems.size());
}

BmcPart part_of(const Resource& part) {
  const std::string uuid = plain(part["UUID"]);
  return {.path = part.link(),
          .model = plain(part["Model"] ? part["Model"] : part["Name"]),
          .serial = plain(part["SerialNumber"]),
          .uuid = uuid.empty() ? std::nullopt : std::optional(uuid),
          .bytes = part["CapacityBytes"].bytes() +
                   part["MemorySummary"]["TotalMemorySizeMiB"].bytes(kMiB),
          .health = health_of(part)};
}

// They are processors of the host or of a baseboard, or else only PCIe devices of the chassis.
Result<std::vector<BmcPart>> find_gpus(Session& session, std::span<const Resource> systems,
                                       const Resource& host) {
  std::vector<BmcPart> gpus;
  for (const Resource& system : systems) {
    for (const Resource& each : TRY(session.members(system["Processors"]))) {
      if (each["ProcessorType"].text() == "GPU") gpus.push_back(part_of(each));
    }
  }
  if (!gpus.empty()) return gpus;
  for (const Resource& chassis : TRY(session.members(host["Links"]["Chassis"]))) {
    for (const Resource& each : TRY(session.members(chassis["PCIeDevices"]))) {
      if (each["Id"].text().starts_with("GPU")) gpus.push_back(part_of(each));
    }
  }
  return gpus;
}

Result<> add_parts(Session& session, const Resource& host, BmcReading& reading) {
  for (const Resource& storage : TRY(session.members(host["Storage"]))) {
    for (const Resource& drive : TRY(session.members(storage["Drives"])))
      reading.drives.push_back(part_of(drive));
  }
  for (auto* parts : {&reading.gpus, &reading.drives})
    std::erase_if(*parts, [](const BmcPart& part) { return part.health == "Absent"; });
  for (const Resource& port : TRY(session.members(host["EthernetInterfaces"]))) {
    if (const std::string mac = plain(port["MACAddress"]); !mac.empty())
      reading.macs.push_back(text::lower(mac));
  }
  return {};
}

Result<> add_settings(Session& session, const Resource& root, const Resource& host,
                      BmcReading& reading) {
  reading.bios = TRY(session.follow(host["Bios"]))["Attributes"].members();
  for (const Resource& each :
       TRY(session.members(TRY(session.follow(root["UpdateService"]))["FirmwareInventory"]))) {
    // Dell puts the version in the id, and also lists what could be rolled back to.
    const std::string id = plain(each["Id"]);
    if (id.starts_with("Previous-") || id.starts_with("Available-")) continue;
    const size_t mark = id.find("__");
    reading.firmware[mark == std::string::npos ? id : id.substr(mark + 2)] = plain(each["Version"]);
  }
  for (const Resource& each :
       TRY(session.members(TRY(session.follow(root["AccountService"]))["Accounts"]))) {
    if (each["Enabled"].json() != "false" && !plain(each["UserName"]).empty())
      reading.accounts.push_back(plain(each["UserName"]));
  }
  return {};
}

}  // namespace

Result<Resource> host_system(Session& session) {
  return host_among(TRY(session.members(TRY(session.root())["Systems"])));
}

Result<std::string> power_of(const Resource& system) {
  std::string power = plain(system["PowerState"]);
  if (power.empty()) return incomplete("the BMC leaves out the PowerState of {}", system.link());
  return power;
}

std::string health_of(const Resource& part) {
  const Resource status = part["Status"];
  if (status["State"].text() == "Absent") return "Absent";
  return plain(status["HealthRollup"] ? status["HealthRollup"] : status["Health"]);
}

Result<std::vector<std::string>> reset_types_of(Session& session, const Resource& action) {
  if (const Resource own = action["ResetType@Redfish.AllowableValues"]) return own.texts();
  if (!action["@Redfish.ActionInfo"]) return {};
  for (const Resource& parameter :
       TRY(session.get(action["@Redfish.ActionInfo"].text()))["Parameters"].items()) {
    if (parameter["Name"].text() == "ResetType") return parameter["AllowableValues"].texts();
  }
  return {};
}

Result<BmcReading> inspect(Session& session) {
  const Resource root = TRY(session.root());
  const std::vector<Resource> systems = TRY(session.members(root["Systems"]));
  const Resource host = TRY(host_among(systems));
  BmcReading reading{
      .system = host.link(),
      .power = TRY(power_of(host)),
      .reset_types = TRY(reset_types_of(session, host["Actions"]["#ComputerSystem.Reset"])),
      .vendor = plain(host["Manufacturer"]),
      .model = plain(host["Model"]),
      .serial = plain(host["SerialNumber"]),
      .health = health_of(host),
      .simulated = root["Oem"]["Sublet"]["Simulated"].is_true(),
      .memory_bytes = host["MemorySummary"]["TotalSystemMemoryGiB"].bytes(kGiB),
      .gpus = TRY(find_gpus(session, systems, host)),
      .authentication = session.uses_basic() ? "basic" : "session"};
  TRY(add_parts(session, host, reading));
  TRY(add_settings(session, root, host, reading));
  return reading;
}

}  // namespace sublet::connectors::redfish
