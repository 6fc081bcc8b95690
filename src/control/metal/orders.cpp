// Turns what leases and the operator want of a metal node into its next stage.
#include "control/metal/shift.hpp"

namespace sublet::control::metal {
namespace {

using protocol::Goal;
using protocol::WipeResult;

void heed_retry(Shift& shift) {
  Course& course = shift.metal.course;
  if (std::exchange(course.retries, shift.metal.retries) == shift.metal.retries) return;
  shift.rig.log_out();
  course.doubts_its_bmc = true;
  course.trouble.reset();
  course.attempts = course.failures = 0;
  course.bmc_was_restarted = false;
  course.next_at = shift.now;
  course.accepts_hardware = shift.metal.accepts_hardware;
  if (course.stage > MetalStage::ready) return shift.write_down("The operator said to go on.");
  course.ailments.clear();
  shift.enter(MetalStage::inspecting, "The operator said to try again.");
}

// One that was never handed over is let go at once. The node itself stays off sale.
void end_tenure(Shift& shift) {
  Course& course = shift.metal.course;
  Tenure& tenure = *course.tenure;
  tenure.is_over = true;
  tenure.is_wiped = !tenure.handed_over;
  tenure.erasures.clear();
  if (tenure.is_wiped)
    tenure.erasures = {
        {"Your image and user data",
         "The server was never handed over. It is off sale until its drives are erased.",
         WipeResult::unconfirmed}};
  shift.rig.close_console();
  course.next_at = shift.now;
  // A BMC that was away, or an install that failed, may do better now. A password will not.
  if (course.trouble && course.trouble->code != "bmc_password" && tenure.handed_over)
    course.trouble.reset();
  shift.enter(MetalStage::erasing, fmt::format("Lease {} is over.", tenure.lease));
}

void heed_lease(Shift& shift, const protocol::WorkloadOrder& order) {
  Course& course = shift.metal.course;
  Tenure& tenure = *course.tenure;
  if (order.goal == Goal::stopped) {
    tenure.run = order.run;
    tenure.is_up = false;
    if (course.stage < MetalStage::stopping)
      shift.enter(MetalStage::stopping, "Its lease is stopped.");
    return;
  }
  const protocol::MachineSpec& spec = order.pod->machine->spec;
  const bool is_new_run = std::exchange(tenure.run, order.run) != order.run;
  if (is_new_run) {
    tenure.is_up = false;
    tenure.failure.reset();
  }
  if (spec.reinstalls != tenure.reinstalls) {
    tenure.reinstalls = spec.reinstalls;
    tenure.reboots = spec.reboots;
    tenure.failure.reset();
    shift.enter(MetalStage::installing, "Its tenant asked for a reinstall.");
  } else if (course.stage != MetalStage::installing &&
             (is_new_run || spec.reboots != tenure.reboots)) {
    tenure.reboots = spec.reboots;
    shift.enter(MetalStage::booting,
                is_new_run ? "Its lease is started again." : "Its tenant asked for a power cycle.");
  }
}

void heed_use(Shift& shift) {
  Course& course = shift.metal.course;
  const bool is_for_a_host = shift.metal.use == protocol::MetalUse::host;
  if (course.stage > MetalStage::ready && !is_for_a_host)
    return shift.enter(MetalStage::inspecting, "It is to be sold as metal again.");
  if (course.stage != MetalStage::ready || !course.has_begun || course.trouble) return;
  if (is_for_a_host) return shift.enter(MetalStage::installing, "It is to be a host.");
  for (const protocol::WorkloadOrder& order : shift.desired.workloads) {
    if (order.goal != Goal::running || !order.pod->machine || order.has_disk) continue;
    const protocol::MachineSpec& spec = order.pod->machine->spec;
    course.tenure = {order.lease, *order.org, order.run, spec.reboots, spec.reinstalls};
    return shift.enter(MetalStage::installing, fmt::format("Lease {} has it.", order.lease));
  }
}

}  // namespace

void heed(Shift& shift) {
  heed_retry(shift);
  if (shift.metal.course.is_held()) return;
  std::optional<Tenure>& tenure = shift.metal.course.tenure;
  const protocol::WorkloadOrder* order = shift.order();
  if (tenure && tenure->is_wiped && order == nullptr) tenure.reset();
  if (!tenure) return heed_use(shift);
  if (tenure->is_over) return;
  if (order == nullptr || order->goal == Goal::wiped) return end_tenure(shift);
  heed_lease(shift, *order);
}

}  // namespace sublet::control::metal
