// What the simulated BMC does when it is asked.
#include "bmc.hpp"

#include <thread>

#include "base/crypto.hpp"
#include "base/json.hpp"
#include "base/json_view.hpp"

namespace sim {
namespace {

using namespace sublet;

constexpr std::string_view kSessions = "/redfish/v1/SessionService/Sessions",
                           kJob = "/redfish/v1/TaskService/Tasks/1";
constexpr size_t kMostSessions = 8;

net::Response complain(int status, std::string_view id) {
  return {status,
          {},
          fmt::format(R"({{"error":{{"code":"Base.1.0.GeneralError","message":"See ExtendedInfo",)"
                      R"("@Message.ExtendedInfo":{{"MessageId":"{0}","Message":"{0}"}}}}}})",
                      id)};
}

std::map<std::string, std::string> fields_in(std::string_view object) {
  std::map<std::string, std::string> all;
  for (json::Cursor each(object); each.next();) all.emplace(each.key, each.value);
  return all;
}

std::string word(const std::string& value) { return json::as_text(value).value_or(""); }

}  // namespace

net::Response Bmc::log_in(Fields body) {
  if (word(body["UserName"]) != state_.accounts.front() ||
      word(body["Password"]) != state_.password) {
    ++state_.rejected_logins;
    return complain(401, "Base.1.0.NoValidSession");
  }
  if (state_.tokens.size() >= kMostSessions) state_.tokens.erase(state_.tokens.begin());
  ++state_.logins;
  const std::string token = *state_.tokens.insert(SystemRandom().token(20)).first;
  return {201,
          {{"x-auth-token", token}, {"location", fmt::format("{}/{}", kSessions, token)}},
          state_.wants_new_password
              ? R"({"@Message.ExtendedInfo":[{"MessageId":"Base.1.5.PasswordChangeRequired"}]})"
              : "{}"};
}

net::Response Bmc::reset(const std::string& type) {
  if (type == "GracefulShutdown") {
    machine_.press_button();
    return {204};
  }
  if (type != "On" && type != "ForceOff" && type != "ForceRestart")
    return complain(400, "Base.1.0.ActionParameterNotSupported");
  if (type == "On" && machine_.is_on()) return complain(409, "Base.1.0.ResourceInUse");
  machine_.turn_off();
  is_busy_ = quirks_.is_busy_after_power;
  if (type == "ForceOff" || (type == "ForceRestart" && quirks_.hangs_at_force_restart))
    return {204};
  for (const auto& [name, value] : std::exchange(pending_, {})) state_.bios[name] = value;
  const std::string source = enabled_ == "Disabled" || target_ == "None" ? "Hdd" : target_;
  machine_.turn_on({source == quirks_.cd_target ? "Cd" : source, image_});
  // Those that refuse an unchanged value are slow to clear it, too.
  if (enabled_ == "Once")
    (quirks_.refuses_unchanged ? target_ : enabled_) =
        quirks_.refuses_unchanged ? "None" : "Disabled";
  return {204};
}

net::Response Bmc::post(const std::string& path, Fields body) {
  if (path == system() + "/Actions/ComputerSystem.Reset") return reset(word(body["ResetType"]));
  if (path.ends_with("/Actions/Manager.Reset")) {
    ++state_.restarts;
    state_.omits_fields &= state_.stays_sick;
    state_.tokens.clear();
    return {204};
  }
  const std::string actions = quirks_.inserts_by_patch ? "" : media() + "/CD/Actions/VirtualMedia.";
  if (path == actions + "EjectMedia") {
    if (std::exchange(image_, "").empty()) return complain(400, "Base.1.0.ResourceNotInUse");
    return {204};
  }
  if (path != actions + "InsertMedia") return complain(404, "Base.1.0.ResourceMissingAtURI");
  if (!image_.empty()) return complain(400, "Base.1.0.ResourceInUse");
  if (quirks_.refuses_inserted && (body.contains("Inserted") || body.contains("WriteProtected")))
    return complain(400, "Base.1.0.PropertyUnknown");
  if (quirks_.needs_protocol && !body.contains("TransferProtocolType"))
    return complain(400, "Base.1.0.ActionParameterMissing: TransferProtocolType");
  image_ = word(body["Image"]);
  return {204};
}

net::Response Bmc::set_boot(const std::string& path, Fields boot) {
  if (path != system() + (quirks_.boots_by_settings ? "/SD" : ""))
    return complain(400, "Base.1.0.PropertyNotWritable");
  if (quirks_.wants_every_boot_field && boot.size() < 3)
    return complain(400, "Base.1.0.PropertyMissing");
  const std::string target = word(boot["BootSourceOverrideTarget"]),
                    enabled = word(boot["BootSourceOverrideEnabled"]);
  if (quirks_.refuses_unchanged && enabled == enabled_)
    return complain(400, "Base.1.0.PropertyValueNotChanged");
  if (!target.empty() && target != "None" && target != "Pxe" && target != "Hdd" &&
      target != quirks_.cd_target)
    return complain(400, "Base.1.0.PropertyValueNotInList");
  if (!target.empty()) target_ = target;
  if (!enabled.empty() || quirks_.forgets_unless_enabled)
    enabled_ = enabled.empty() ? "Disabled" : enabled;
  return {204};
}

net::Response Bmc::patch(const std::string& path, Fields body) {
  if (body.contains("Boot")) return set_boot(path, fields_in(body["Boot"]));
  if (path == system() + "/Bios/SD") {
    if (quirks_.makes_jobs && !body.contains("@Redfish.SettingsApplyTime")) return {200, {}, "{}"};
    for (const auto& [name, value] : fields_in(body["Attributes"])) {
      if (!state_.bios.contains(name)) return complain(400, "Base.1.0.PropertyUnknown");
      pending_[name] = value;
    }
    job_polls_ = 0;
    return quirks_.makes_jobs ? Response{202, {{"location", std::string(kJob)}}, "{}"}
                              : Response{204};
  }
  if (path == media() + "/CD" && quirks_.inserts_by_patch) {
    image_ = word(body["Image"]);
    return {204};
  }
  if (!path.ends_with("/Accounts/" + state_.accounts.front()))
    return complain(405, "Base.1.0.PropertyNotWritable");
  if (word(body["Password"]).size() > 20) return complain(400, "Base.1.0.PropertyValueFormatError");
  state_.password = word(body["Password"]);
  state_.tokens.clear();
  return {204};
}

net::Response Bmc::handle(const net::Request& request) {
  std::this_thread::sleep_for(with_state([](State& state) { return state.delay; }));
  const std::scoped_lock lock(mutex_);
  const std::string path = request.target.substr(0, request.target.find_last_not_of('/') + 1);
  if (state_.failing_requests > 0) {
    --state_.failing_requests;
    return complain(quirks_.makes_jobs ? 400 : 503, quirks_.makes_jobs
                                                        ? "IDRAC.2.8.SYS518"
                                                        : "Base.1.0.ServiceTemporarilyUnavailable");
  }
  if (request.method == "POST" && path == kSessions) return log_in(fields_in(request.body));
  if (path != "/redfish/v1" && !state_.tokens.contains(std::string(request.header("x-auth-token"))))
    return complain(401, "Base.1.0.NoValidSession");
  if (request.method == "DELETE")
    return {state_.tokens.erase(path.substr(path.rfind('/') + 1)) > 0 ? 204 : 404};
  if (request.method != "GET") {
    if (request.body.empty()) return complain(400, "Base.1.0.MalformedJSON");
    if (std::exchange(is_busy_, false))
      return complain(400, "iLO.2.14.InvalidOperationForSystemState");
    if (request.method == "POST") return post(path, fields_in(request.body));
    const std::string_view tag = request.header("if-match");
    if (quirks_.needs_if_match && tag != "*" && tag != R"("1")")
      return complain(tag.empty() ? 428 : 412, "Base.1.0.PreconditionFailed");
    return patch(path, fields_in(request.body));
  }
  if (path == kJob)
    return ++job_polls_ == 1 ? complain(404, "Base.1.0.ResourceMissingAtURI")
                             : Response{200,
                                        {},
                                        fmt::format(R"({{"TaskState":"{}"}})",
                                                    job_polls_ == 2 ? "Running" : "Pending")};
  const auto all = tree();
  if (!all.contains(path)) return complain(404, "Base.1.0.ResourceMissingAtURI");
  return {200,
          {{"content-type", "application/json"}, {"etag", R"(W/"1")"}},
          fmt::format(R"({{"@odata.id":"{0}","Id":"{1}","Name":"{1}",{2}}})", path,
                      path.substr(path.rfind('/') + 1), all.at(path))};
}

}  // namespace sim
