// One turn of work on a metal node: what is known of it, and the means to move it on.
#pragma once

#include "control/metal/jobs.hpp"
#include "control/metal/rig.hpp"

namespace sublet::control::metal {

struct Shift {
  // The order of the lease that has the server, if it is still there.
  const protocol::WorkloadOrder* order() const;
  Endpoint ssh() const;

  void enter(MetalStage stage, std::string_view message);
  void write_down(std::string_view message);
  // Opens a repair, and tries nothing more until the operator says so.
  void give_up(std::string code, protocol::Component component, std::string detail);
  // Has the stage begin again, or gives up if it has had all its attempts.
  void try_again(const std::string& why);

  // After a change of settings, it is first asked whose it is.
  Result<connectors::redfish::Session*> bmc();
  Result<> check_serial(std::string_view serial) const;
  const std::string& system() const { return inventory->system; }
  connectors::PortOrder ports_on(connectors::Segment segment) const;
  Result<> attach(connectors::Segment segment);

  const Works& works;
  Rig& rig;
  Time now;
  fleet::Node node;
  Enrolled metal;
  std::optional<protocol::BmcReading> inventory;
  std::optional<protocol::MetalBaseline> baseline;
  std::optional<Job> job;
  protocol::Desired desired;
  int64_t round = 0;  // Counts them, so that parts can be asked after in turn.

  bool has_new_inventory = false;
  bool has_more_to_do = false;
  std::optional<protocol::Failure> impairment;  // Found this turn, of a server that is rented.
  bool is_vouched_for = false;
  std::string for_the_tenant;  // It goes in the lease's logs.
};

// Does what the node's stage calls for next. An error is of the BMC or the switch.
Result<> advance(Shift& shift);
// Follows the lease's order and the operator's wishes. It needs neither the BMC nor the switch.
void heed(Shift& shift);
// Reads the server's power and health, and some of its parts'. Returns whether it is on.
Result<bool> examine(Shift& shift);
protocol::Report report_of(const Shift& shift, Time now);

}  // namespace sublet::control::metal
