// What the simulated BMC shows.
#include "base/json.hpp"
#include "base/text.hpp"
#include "bmc.hpp"

namespace sim {
namespace {

using namespace sublet;
using Tree = std::map<std::string, std::string>;

constexpr std::string_view kResetTypes = R"(["On","ForceOff","GracefulShutdown","ForceRestart"])";

std::string link_to(std::string_view path) { return fmt::format(R"({{"@odata.id":"{}"}})", path); }

std::string links_to(const std::string& parent, const std::vector<std::string>& ids) {
  std::vector<std::string> all;
  all.reserve(ids.size());
  for (const std::string& id : ids) all.push_back(link_to(fmt::format("{}/{}", parent, id)));
  return "[" + text::join(all, ",") + "]";
}

void add_collection(Tree& all, const std::string& path, const std::vector<std::string>& ids) {
  all[path] =
      fmt::format(R"("Members":{},"Members@odata.count":{})", links_to(path, ids), ids.size());
}

std::string object_of(const Tree& fields) {
  std::vector<std::string> all;
  for (const auto& [name, value] : fields)
    all.push_back(fmt::format("{}:{}", json::quote(name), value));
  return "{" + text::join(all, ",") + "}";
}

std::string status_of(const Bmc::State& state, const std::string& id) {
  const std::string health = state.health.contains(id) ? state.health.at(id) : "OK";
  return health == "Absent"
             ? R"("Status":{"State":"Absent"})"
             : fmt::format(R"("Status":{{"State":"Enabled","Health":"{}"}})", health);
}

}  // namespace

Result<Quirks> Quirks::of(std::string_view vendor) {
  const std::map<std::string_view, Quirks> all{
      {"plain", {}},
      {"dell",
       {.manufacturer = "Dell Inc.",
        .system_id = "System.Embedded.1",
        .refuses_unchanged = true,
        .makes_jobs = true}},
      {"hpe",
       {.manufacturer = "HPE",
        .refuses_unchanged = true,
        .is_busy_after_power = true,
        .has_media_in_manager = true}},
      {"lenovo",
       {.manufacturer = "Lenovo", .inserts_by_patch = true, .hangs_at_force_restart = true}},
      {"supermicro",
       {.manufacturer = "Supermicro",
        .cd_target = "UsbCd",
        .has_action_info = true,
        .forgets_unless_enabled = true,
        .has_media_in_manager = true,
        .refuses_inserted = true}},
      {"ami", {.manufacturer = "ASRockRack", .system_id = "Self", .wants_every_boot_field = true}},
      {"dgx",
       {.manufacturer = "NVIDIA",
        .system_id = "DGX",
        .has_action_info = true,
        .has_baseboard = true,
        .needs_if_match = true,
        .has_media_in_manager = true}},
      {"nokia", {.manufacturer = "Nokia", .boots_by_settings = true, .needs_protocol = true}}};
  if (all.contains(vendor)) return all.at(vendor);
  return invalid("choose from plain, dell, hpe, lenovo, supermicro, ami, dgx and nokia");
}

std::string Bmc::boot_fields() const {
  return fmt::format(
      R"("Boot":{{"BootSourceOverrideTarget":"{}","BootSourceOverrideEnabled":"{}","BootSourceOverrideMode":"Legacy",)"
      R"("BootSourceOverrideTarget@Redfish.AllowableValues":["None","Pxe","Hdd","{}"]}})",
      target_, enabled_, quirks_.cd_target);
}

std::string Bmc::system_fields() {
  const std::string own = system();
  std::string fields = fmt::format(
      R"("Manufacturer":"{}","Model":"Simulated server","MemorySummary":{{"TotalSystemMemoryGiB":0.5}},{},)"
      R"("Actions":{{"#ComputerSystem.Reset":{{"target":"{}/Actions/ComputerSystem.Reset",{}}}}},)"
      R"("Links":{{"ManagedBy":[{}],"Chassis":[]}})",
      quirks_.manufacturer, boot_fields(), own,
      quirks_.has_action_info
          ? fmt::format(R"("@Redfish.ActionInfo":"{}/ResetActionInfo")", own)
          : fmt::format(R"("ResetType@Redfish.AllowableValues":{})", kResetTypes),
      link_to("/redfish/v1/Managers/BMC"));
  for (const char* part : {"Bios", "Processors", "Storage", "EthernetInterfaces"})
    fields += fmt::format(R"(,"{}":{})", part, link_to(fmt::format("{}/{}", own, part)));
  if (!quirks_.has_media_in_manager) fields += R"(,"VirtualMedia":)" + link_to(media());
  if (quirks_.boots_by_settings || quirks_.has_baseboard)
    fields += fmt::format(R"(,"@Redfish.Settings":{{"SettingsObject":{}}})", link_to(own + "/SD"));
  if (state_.omits_fields) return fields;
  return fmt::format(R"({},"SerialNumber":"{}","PowerState":"{}",{})", fields, state_.serial,
                     machine_.is_on() ? "On" : "Off", status_of(state_, "system"));
}

void Bmc::add_parts(Tree& all) const {
  const std::string own = system(), baseboard = "/redfish/v1/Systems/HGX_Baseboard_0";
  const std::string processors = (quirks_.has_baseboard ? baseboard : own) + "/Processors";
  std::vector<std::string> gpus;
  for (int index = 0; index < state_.gpus; ++index) {
    const std::string& id = gpus.emplace_back(fmt::format("GPU_{}", index));
    all[fmt::format("{}/{}", processors, id)] =
        fmt::format(R"("ProcessorType":"GPU","Model":"H100 80GB HBM3","SerialNumber":"{}-{}",)"
                    R"("MemorySummary":{{"TotalMemorySizeMiB":81559}},{})",
                    state_.serial, index, status_of(state_, id));
  }
  add_collection(all, own + "/Processors", {});
  add_collection(all, processors, gpus);
  if (quirks_.has_baseboard)
    all[baseboard] = R"("PowerState":"On","Processors":)" + link_to(processors);
  add_collection(all, own + "/Storage", {"1"});
  all[own + "/Storage/1"] = R"("Drives":)" + links_to(own + "/Storage/1/Drives", state_.drives);
  for (const std::string& drive : state_.drives)
    all[fmt::format("{}/Storage/1/Drives/{}", own, drive)] = fmt::format(
        R"("Model":"Simulated drive","SerialNumber":"{}",{})", drive, status_of(state_, drive));
  add_collection(all, own + "/EthernetInterfaces", {"1"});
  all[own + "/EthernetInterfaces/1"] = fmt::format(R"("MACAddress":"{}")", text::upper(state_.mac));
}

Tree Bmc::tree() {
  const std::string root = "/redfish/v1", own = system(), manager = root + "/Managers/BMC",
                    cd = media() + "/CD";
  Tree all{
      {root,
       fmt::format(
           R"("RedfishVersion":"1.11.0","Oem":{{"Sublet":{{"Simulated":true}}}},"Links":{{"Sessions":{}}})",
           link_to(root + "/SessionService/Sessions"))},
      {root + "/SessionService", R"("Sessions":)" + link_to(root + "/SessionService/Sessions")},
      {root + "/AccountService", R"("Accounts":)" + link_to(root + "/AccountService/Accounts")},
      {root + "/UpdateService",
       R"("FirmwareInventory":)" + link_to(root + "/UpdateService/FirmwareInventory")},
      {own, system_fields()},
      {own + "/SD", quirks_.boots_by_settings ? boot_fields() : R"("Boot":{"BootOrder":[]})"},
      {own + "/ResetActionInfo",
       fmt::format(R"("Parameters":[{{"Name":"ResetType","AllowableValues":{}}}])", kResetTypes)},
      {own + "/Bios",
       fmt::format(R"("Attributes":{},"@Redfish.Settings":{{"SettingsObject":{}{}}})",
                   object_of(state_.bios), link_to(own + "/Bios/SD"),
                   quirks_.makes_jobs ? R"(,"SupportedApplyTimes":["OnReset"])" : "")},
      {own + "/Bios/SD", R"("Attributes":)" + object_of(pending_)},
      {manager,
       fmt::format(
           R"("VirtualMedia":{},"Actions":{{"#Manager.Reset":{{"target":"{}/Actions/Manager.Reset",)"
           R"("ResetType@Redfish.AllowableValues":["GracefulRestart"]}}}})",
           link_to(media()), manager)},
      {cd, fmt::format(R"("MediaTypes":["CD","DVD"],"Image":{},"Inserted":{})", json::quote(image_),
                       !image_.empty())}};
  for (const char* service :
       {"Systems", "Managers", "SessionService", "AccountService", "UpdateService"})
    all[root] += fmt::format(R"(,"{}":{})", service, link_to(fmt::format("{}/{}", root, service)));
  if (!quirks_.inserts_by_patch)
    all[cd] += fmt::format(
        R"(,"Actions":{{"#VirtualMedia.InsertMedia":{{"target":"{0}/Actions/VirtualMedia.InsertMedia"}},)"
        R"("#VirtualMedia.EjectMedia":{{"target":"{0}/Actions/VirtualMedia.EjectMedia"}}}})",
        cd);
  add_collection(all, root + "/Systems",
                 quirks_.has_baseboard
                     ? std::vector<std::string>{"HGX_Baseboard_0", quirks_.system_id}
                     : std::vector{quirks_.system_id});
  add_collection(all, root + "/Managers", {"BMC"});
  add_collection(all, root + "/SessionService/Sessions", {});
  add_collection(all, media(), {"CD"});
  add_collection(all, root + "/AccountService/Accounts", state_.accounts);
  for (const std::string& name : state_.accounts)
    all[fmt::format("{}/AccountService/Accounts/{}", root, name)] =
        fmt::format(R"("UserName":"{}","Enabled":true)", name);
  std::vector<std::string> firmware;
  for (const auto& [name, version] : state_.firmware)
    all[fmt::format("{}/UpdateService/FirmwareInventory/{}", root, firmware.emplace_back(name))] =
        fmt::format(R"("Version":"{}")", version);
  add_collection(all, root + "/UpdateService/FirmwareInventory", firmware);
  add_parts(all);
  return all;
}

}  // namespace sim
