#include "control/metal/rig.hpp"

#include <fcntl.h>
#include <csignal>

#include "base/text.hpp"
#include "net/url.hpp"

namespace sublet::control::metal {

namespace redfish = connectors::redfish;

// A server that wakes from a pause must not act on what it read before.
Result<> Rig::check_duty() const {
  return works_.database.read([](Tx&) { return Result<>(); });
}

Result<> Rig::open(const Enrolled& metal, const std::string& sealed_password) {
  const protocol::MetalSettings& settings = metal.settings;
  session_.emplace(
      redfish::Access{settings.bmc, settings.bmc_user, TRY(works_.sealer.open(sealed_password)),
                      settings.bmc_pin, settings.bmc_unverified, works_.policy.metal.bmc_timeout,
                      false, [this] { return check_duty(); }},
      stop_);
  return {};
}

// Unless the operator has given another meanwhile.
Result<> Rig::keep_password(const Enrolled& metal, const std::string& sealed) const {
  return works_.database.write([&](Tx& tx) -> Result<> {
    TRY(
        tx.execute("UPDATE metal_nodes SET sealed_password = ?, sealed_next_password = NULL WHERE "
                   "id = ? AND sealed_next_password IS NOT NULL",
                   sealed, metal.id));
    return {};
  });
}

Result<redfish::Session*> Rig::bmc(const Enrolled& metal) {
  if (session_) return &*session_;
  if (!metal.sealed_next_password) {
    TRY(open(metal, metal.sealed_password));
    return &*session_;
  }
  // A change was cut short. The new password is tried once, and is forgotten if it is not the one.
  TRY(open(metal, *metal.sealed_next_password));
  const auto root = session_->root();
  const auto systems = root ? session_->follow((*root)["Systems"]) : root;
  session_.reset();
  if (!systems && systems.error().code != "bmc_password") TRY(systems);
  const std::string& sealed = systems ? *metal.sealed_next_password : metal.sealed_password;
  TRY(keep_password(metal, sealed));
  TRY(open(metal, sealed));
  return &*session_;
}

void Rig::log_out() {
  session_.reset();
  console_.reset();
}

Result<> Rig::rotate_password(const Enrolled& metal) {
  redfish::Session& session = *TRY(bmc(metal));
  std::string password, sealed, before;
  TRY(works_.database.write([&](Tx& tx) {
    // IPMI takes 20 characters at most, and some BMCs want one of each kind.
    password = "Z7_" + tx.random().token(17);
    sealed = works_.sealer.seal(password, tx.random());
    before = works_.sealer.seal(session.access().password, tx.random());
    return tx.execute("UPDATE metal_nodes SET sealed_next_password = ? WHERE id = ?", sealed,
                      metal.id);
  }));
  const Result<> changed = redfish::set_password(session, password);
  log_out();
  TRY(changed);
  // The next login confirms it, by way of `bmc`.
  Enrolled next = metal;
  next.sealed_password = before;
  next.sealed_next_password = sealed;
  if (TRY(bmc(next))->access().password == password) return {};
  return fail(ErrorKind::unavailable, "bmc_refused", "the BMC kept its old password");
}

Result<connectors::SwitchSettings> Rig::switch_of(const Enrolled& metal) const {
  const auto found = works_.policy.metal.switches.find(metal.settings.switch_);
  if (found != works_.policy.metal.switches.end()) return found->second;
  return fail(ErrorKind::unavailable, "switch_failed",
              "the server's configuration has no metal.switches.{}", metal.settings.switch_);
}

Result<> Rig::attach(const Enrolled& metal, const connectors::PortOrder& order) const {
  TRY(check_duty());
  return connectors::attach(TRY(switch_of(metal)), order, stop_);
}

Result<bool> Rig::has_link(const Enrolled& metal, const connectors::PortOrder& order) const {
  return connectors::has_link(TRY(switch_of(metal)), order, stop_);
}

Result<std::string> Rig::read_console(const Enrolled& metal) {
  // A BMC that has not taken the password over Redfish is not sent it by another way.
  if (works_.policy.metal.console_command.empty() || !session_) return "";
  std::string printed;
  std::array<char, 16384> buffer{};
  for (ssize_t size = 0; console_ && printed.size() < 64 * kKiB &&
                         (size = read(from_console_.get(), buffer.data(), buffer.size())) > 0;)
    printed.append(buffer.data(), size);
  if (console_ && !console_->wait(0ms)) return text::to_valid_utf8(printed);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make a pipe");
  from_console_ = host::Descriptor(ends[0]);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  console_.reset();
  const host::Descriptor theirs(ends[1]);
  console_.emplace(TRY(host::Child::start(
      {.arguments = works_.policy.metal.console_command,
       .environment = {"SUBLET_BMC_HOST=" + TRY(net::Url::parse(metal.settings.bmc)).host,
                       "SUBLET_BMC_USER=" + metal.settings.bmc_user,
                       "IPMI_PASSWORD=" + session_->access().password},
       .orphan_signal = SIGKILL},
      theirs, TRY(host::open_file("/dev/null", O_WRONLY)))));
  return text::to_valid_utf8(printed);
}

}  // namespace sublet::control::metal
