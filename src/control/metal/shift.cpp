#include "control/metal/shift.hpp"

#include "base/log.hpp"
#include "base/text.hpp"

namespace sublet::control::metal {

const protocol::WorkloadOrder* Shift::order() const {
  if (!metal.course.tenure) return nullptr;
  const auto found = std::ranges::find(desired.workloads, metal.course.tenure->lease,
                                       &protocol::WorkloadOrder::lease);
  return found == desired.workloads.end() ? nullptr : &*found;
}

Endpoint Shift::ssh() const {
  const std::string& address = metal.settings.address;
  return {address.substr(0, address.find('/')), protocol::kSshPort};
}

Result<connectors::redfish::Session*> Shift::bmc() {
  connectors::redfish::Session* session = TRY(rig.bmc(metal));
  if (metal.course.doubts_its_bmc && metal.course.stage != MetalStage::inspecting)
    TRY(check_serial(TRY(session->get(system()))["SerialNumber"].text()));
  metal.course.doubts_its_bmc = false;
  return session;
}

Result<> Shift::check_serial(std::string_view serial) const {
  if (serial.empty()) return connectors::redfish::incomplete("the BMC leaves out the SerialNumber");
  if (text::trim(serial) == metal.settings.serial) return {};
  return fail(ErrorKind::conflict, "wrong_serial",
              "its BMC is that of the server \"{}\", and not of {}, so it is left alone",
              text::printable(serial), metal.settings.serial);
}

void Shift::write_down(std::string_view message) {
  constexpr size_t kMostEntries = 40;
  auto& log = metal.course.log;
  if (log.size() >= kMostEntries) log.erase(log.begin());
  log.push_back({now, text::printable(message, 600)});
  log::info("metal moved", {{"node", metal.id}, {"step", log.back().message}});
}

void Shift::enter(MetalStage stage, std::string_view message) {
  Course& course = metal.course;
  course.stage = stage;
  course.since = now;
  course.has_begun = false;
  course.attempts = 0;
  course.progress.reset();
  has_more_to_do = true;
  write_down(message);
}

void Shift::give_up(std::string code, protocol::Component component, std::string detail) {
  if (!metal.course.trouble || metal.course.trouble->code != code) {
    write_down(fmt::format("It needs a person: {}{}", detail, detail.ends_with('.') ? "" : "."));
    metal.course.trouble = {std::move(code), component, std::move(detail), now};
  }
  metal.course.has_begun = false;
  has_more_to_do = true;
}

void Shift::try_again(const std::string& why) {
  Course& course = metal.course;
  if (++course.attempts >= works.policy.metal.most_attempts)
    return give_up(
        "install_failed", protocol::Component::server,
        fmt::format("{}, in the last of {}", why, text::count_of(course.attempts, "attempt")));
  write_down(fmt::format("Trying again, because {}.", why));
  course.has_begun = false;
  has_more_to_do = true;
}

connectors::PortOrder Shift::ports_on(connectors::Segment segment) const {
  const protocol::MetalSettings& settings = metal.settings;
  connectors::PortOrder ports{node.name,        settings.port,         settings.mac,
                              settings.address, settings.private_port, segment};
  if (const protocol::WorkloadOrder* held = order();
      segment == connectors::Segment::tenant && held != nullptr && held->pod) {
    ports.org = held->org;
    ports.lease = held->lease;
    ports.network = held->pod->links.value_or(protocol::PodLinks()).network;
  }
  return ports;
}

Result<> Shift::attach(connectors::Segment segment) {
  metal.course.attached.reset();
  TRY(rig.attach(metal, ports_on(segment)));
  metal.course.attached = ports_on(segment);
  return {};
}

}  // namespace sublet::control::metal
