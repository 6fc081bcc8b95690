#include "connectors/redfish/actions.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::connectors::redfish {
namespace {

constexpr int kMostPowerPolls = 60;

bool is_made_by(const Resource& system, std::string_view vendor) {
  return text::lower(system["Manufacturer"].text()).contains(vendor);
}

bool was_refused(const Result<>& done) { return !done && done.error().code == "bmc_refused"; }

// With the first of the types that the BMC allows.
Result<> send_reset(Session& session, const Resource& action,
                    std::initializer_list<std::string_view> types) {
  if (!action["target"]) return incomplete("the BMC leaves out the action that resets it");
  const std::vector<std::string> allowed = TRY(reset_types_of(session, action));
  const auto* type = std::ranges::find_first_of(types, allowed);
  return session.post(
      action["target"].text(),
      fmt::format(R"({{"ResetType":"{}"}})", type == types.end() ? *types.begin() : *type));
}

Result<> set_power(Session& session, const std::string& path, std::string_view wanted,
                   std::initializer_list<std::string_view> types) {
  const Resource system = TRY(session.get(path));
  if (TRY(power_of(system)) == wanted) return {};
  TRY(send_reset(session, system["Actions"]["#ComputerSystem.Reset"], types));
  for (int polls = 0; TRY(power_of(TRY(session.get(path)))) != wanted; ++polls) {
    if (polls == kMostPowerPolls)
      return fail(ErrorKind::unavailable, "bmc_failed", "the server did not turn {}",
                  text::lower(wanted));
    TRY(session.pause());
  }
  // Some of Lenovo's hang if they are turned on again at once.
  return wanted == "Off" && is_made_by(system, "lenovo") ? session.pause(10) : Result<>();
}

// Some want every field each time, and others refuse one that is unchanged.
Result<> write_boot(Session& session, const Resource& place, std::string_view target,
                    const Resource& mode) {
  const std::string path = place.link();
  const std::string to = fmt::format(R"("BootSourceOverrideTarget":"{}")", target);
  const std::string once = R"(,"BootSourceOverrideEnabled":"Once")";
  const std::string same_mode = mode ? R"(,"BootSourceOverrideMode":)" + mode.json() : "";
  Result<> done;
  for (const std::string& more : {once + same_mode, same_mode, once, std::string()}) {
    done = session.patch(path, fmt::format(R"({{"Boot":{{{}{}}}}})", to, more));
    if (!was_refused(done)) break;
  }
  TRY(done);
  const Resource boot = TRY(session.get(path))["Boot"];
  if (boot["BootSourceOverrideTarget"].text() == target &&
      boot["BootSourceOverrideEnabled"].text() != "Disabled")
    return {};
  return fail(ErrorKind::unavailable, "bmc_refused", "the BMC did not keep the boot source {}",
              target);
}

Result<std::vector<Resource>> media_slots(Session& session, const std::string& path) {
  const Resource system = TRY(session.get(path));
  std::vector<Resource> slots = TRY(session.members(system["VirtualMedia"]));
  if (!slots.empty()) return slots;
  for (const Resource& manager : TRY(session.members(system["Links"]["ManagedBy"])))
    std::ranges::move(TRY(session.members(manager["VirtualMedia"])), std::back_inserter(slots));
  return slots;
}

}  // namespace

Result<> power_on(Session& session, const std::string& system) {
  return set_power(session, system, "On", {"On", "ForceOn"});
}

Result<> power_off(Session& session, const std::string& system) {
  return set_power(session, system, "Off", {"ForceOff"});
}

Result<> ask_to_shut_down(Session& session, const std::string& system) {
  const Resource host = TRY(session.get(system));
  if (TRY(power_of(host)) != "On") return {};
  return send_reset(session, host["Actions"]["#ComputerSystem.Reset"],
                    {"GracefulShutdown", "PushPowerButton"});
}

Result<> boot_from(Session& session, const std::string& system, BootFrom source) {
  const Resource host = TRY(session.get(system));
  const bool has_usb_cd =
      is_made_by(host, "supermicro") && !host["Model"].text().starts_with("ARS-");
  const std::string_view target = source == BootFrom::network ? "Pxe"
                                  : source == BootFrom::disk  ? "Hdd"
                                  : has_usb_cd                ? "UsbCd"
                                                              : "Cd";
  const Resource mode = host["Boot"]["BootSourceOverrideMode"];
  const Resource pending = TRY(session.follow(host["@Redfish.Settings"]["SettingsObject"]));
  if (pending["Boot"]["BootSourceOverrideTarget"]) {
    const Result<> done = write_boot(session, pending, target, mode);
    if (!was_refused(done)) return done;
  }
  return write_boot(session, host, target, mode);
}

Result<> eject_media(Session& session, const std::string& system) {
  for (const Resource& slot : TRY(media_slots(session, system))) {
    if (!slot["Inserted"].is_true()) continue;
    const Resource action = slot["Actions"]["#VirtualMedia.EjectMedia"]["target"];
    TRY(action ? session.post(action.text(), "{}")
               : session.patch(slot.link(), R"({"Image":null,"Inserted":false})"));
  }
  return {};
}

Result<> insert_media(Session& session, const std::string& system, const std::string& url) {
  TRY(eject_media(session, system));
  for (const Resource& slot : TRY(media_slots(session, system))) {
    const std::vector<std::string> types = slot["MediaTypes"].texts();
    if (std::ranges::count(types, "CD") + std::ranges::count(types, "DVD") == 0) continue;
    const std::string image = R"("Image":)" + json::quote(url);
    const Resource action = slot["Actions"]["#VirtualMedia.InsertMedia"]["target"];
    if (!action) return session.patch(slot.link(), fmt::format(R"({{{},"Inserted":true}})", image));
    const Result<> done = session.post(action.text(), fmt::format("{{{}}}", image));
    if (!was_refused(done) || !done.error().detail.contains("TransferProtocolType")) return done;
    return session.post(action.text(),
                        fmt::format(R"({{{},"TransferProtocolType":"HTTP"}})", image));
  }
  return fail(ErrorKind::unavailable, "bmc_refused", "the BMC has no virtual CD; boot it by PXE");
}

Result<> set_bios(Session& session, const std::string& system,
                  const protocol::NamedValues& wanted) {
  if (wanted.empty()) return {};
  const Resource bios = TRY(session.follow(TRY(session.get(system))["Bios"]));
  if (!bios["Attributes"]) return incomplete("the BMC leaves out the BIOS's settings");
  const Resource settings = bios["@Redfish.Settings"];
  const Resource pending = TRY(session.follow(settings["SettingsObject"]));
  std::vector<std::string> changes;
  // A change that is only pending would undo the baseline at the very boot that restores it.
  for (const protocol::NamedValues& has :
       {bios["Attributes"].members(), pending["Attributes"].members()}) {
    for (const auto& [name, value] : wanted) {
      const std::string change = fmt::format("{}:{}", json::quote(name), value);
      if (has.contains(name) && has.at(name) != value && std::ranges::count(changes, change) == 0)
        changes.push_back(change);
    }
  }
  if (changes.empty()) return {};
  // Dell makes no job of it unless it is told when.
  const bool takes_a_time =
      std::ranges::count(settings["SupportedApplyTimes"].texts(), "OnReset") > 0;
  return session.patch(
      pending ? pending.link() : bios.link(),
      fmt::format(R"({{"Attributes":{{{}}}{}}})", text::join(changes, ","),
                  takes_a_time ? R"(,"@Redfish.SettingsApplyTime":{"ApplyTime":"OnReset"})" : ""));
}

Result<> set_password(Session& session, const std::string& password) {
  const Resource service = TRY(session.follow(TRY(session.root())["AccountService"]));
  for (const Resource& account : TRY(session.members(service["Accounts"]))) {
    if (account["UserName"].text() != session.access().user) continue;
    Result<> done =
        session.patch(account.link(), fmt::format(R"({{"Password":{}}})", json::quote(password)));
    // A BMC may repeat a value that it refuses.
    if (!done && done.error().detail.contains(password))
      done.error().detail = "the BMC refused the new password";
    return done;
  }
  return incomplete("the BMC does not list the account {}", session.access().user);
}

Result<> restart_bmc(Session& session) {
  // The host's may be among what a sick BMC leaves out. Any other would be a baseboard's.
  const auto host = host_system(session);
  std::vector<Resource> managers =
      TRY(session.members(host ? (*host)["Links"]["ManagedBy"] : Resource()));
  if (managers.empty()) managers = TRY(session.members(TRY(session.root())["Managers"]));
  for (const Resource& manager : managers) {
    if (manager["Id"].text().starts_with("HGX_")) continue;
    return send_reset(session, manager["Actions"]["#Manager.Reset"],
                      {"GracefulRestart", "ForceRestart"});
  }
  return incomplete("the BMC does not list itself");
}

}  // namespace sublet::connectors::redfish
