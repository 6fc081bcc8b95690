#include "control/repair/work_orders.hpp"

#include "control/lifecycle/desired.hpp"
#include "control/repair/repairs.hpp"

namespace sublet::control::repair {
namespace {

// The code decides whether the outage counts against the objective.
std::optional<protocol::Failure> pause_for(const Repair& repair,
                                           const protocol::WorkloadOrder& order) {
  if (!repair.course.pauses) return std::nullopt;
  if (repair.is_of_a_gpu() && std::ranges::count(order.gpus, repair.device) > 0) {
    if (repair.reason == RepairReason::requested && repair.course.consented)
      return protocol::Failure{"requested", "its GPU is being reset at your request"};
    return protocol::Failure{"gpu_fault", fmt::format("{} is being repaired", repair.device)};
  }
  if (repair.is_of_a_gpu() && !repair.takes_the_node_down()) return std::nullopt;
  if (repair.reason == RepairReason::upgrade)
    return protocol::Failure{"upgrade", "its node is being upgraded"};
  return protocol::Failure{"reboot", "its node is being rebooted after a fault"};
}

}  // namespace

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node) {
  protocol::Desired desired = TRY(lifecycle::desired_state(tx, policy, sealer, node));
  for (const Repair& repair : TRY(open_on(tx, node.id))) {
    if (repair.course.wants_bundle)
      desired.tasks.push_back({.id = repair.bundle_task(),
                               .kind = protocol::TaskKind::collect,
                               .device = repair.device});
    if (repair.course.task) desired.tasks.push_back(*repair.course.task);
    for (protocol::WorkloadOrder& order : desired.workloads) {
      auto pause = order.goal == protocol::Goal::running ? pause_for(repair, order) : std::nullopt;
      if (pause && (!order.pause || pause->code == "gpu_fault")) order.pause = std::move(pause);
    }
  }
  return desired;
}

}  // namespace sublet::control::repair
