// Asks a metal node's BMC after all that is sold with it.
#include "control/metal/shift.hpp"

namespace sublet::control::metal {
namespace {

// A BMC is slow, so each turn asks after only so many parts, and those that ail.
constexpr int64_t kPartsPerTurn = 2;

void note_health(Shift& shift, const std::string& path, const std::string& name,
                 const std::string& health) {
  auto& ailments = shift.metal.course.ailments;
  if (health != "Critical" && health != "Absent") {
    if (ailments.erase(path) > 0)
      shift.write_down(fmt::format("The BMC says that {} is well again.", name));
    return;
  }
  const Trouble found{"unhealthy", protocol::Component::server,
                      fmt::format("its BMC says that {} is {}", name,
                                  health == "Absent" ? "missing" : "in a critical state"),
                      shift.now};
  if (ailments.emplace(path, found).second)
    shift.write_down(fmt::format("A fault: {}.", found.detail));
}

}  // namespace

Result<bool> examine(Shift& shift) {
  namespace redfish = connectors::redfish;
  redfish::Session& bmc = *TRY(shift.bmc());
  const redfish::Resource system = TRY(bmc.get(shift.system()));
  if (TRY(redfish::power_of(system)) == "Off") return false;
  if (redfish::health_of(system).empty())
    return redfish::incomplete("the BMC leaves out the server's health");
  note_health(shift, shift.system(), "the server", redfish::health_of(system));
  std::vector<protocol::BmcPart> parts = shift.inventory->gpus;
  parts.insert(parts.end(), shift.inventory->drives.begin(), shift.inventory->drives.end());
  const int64_t turns = (std::ssize(parts) + kPartsPerTurn - 1) / kPartsPerTurn;
  for (int64_t index = 0; index < std::ssize(parts); ++index) {
    const protocol::BmcPart& part = parts[index];
    if (index / kPartsPerTurn != shift.round % turns &&
        !shift.metal.course.ailments.contains(part.path))
      continue;
    const auto now = bmc.get(part.path);
    if (!now && now.error().code != "bmc_missing") TRY(now);
    note_health(shift, part.path,
                fmt::format("{} {}", index < std::ssize(shift.inventory->gpus) ? "GPU" : "drive",
                            part.serial),
                now ? redfish::health_of(*now) : "Absent");
  }
  return true;
}

}  // namespace sublet::control::metal
