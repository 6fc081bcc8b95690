#include "control/repair/ladder.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/capacity/spans.hpp"
#include "control/catalog/listings.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/repair/automation.hpp"

namespace sublet::control::repair {
namespace {

using protocol::RepairOutcome;
using protocol::TaskKind;

// A reset or a reboot destroys what the bundle is to hold.
constexpr Duration kBundleWait = 2min;

Result<> wait(Repair& repair, std::string reason, Time until = Time::max()) {
  repair.course.waits_for = std::move(reason);
  repair.due_at = std::min(until, *repair.deadline);
  return {};
}

Result<> begin_task(Bay& bay, Repair& repair, RepairState state, protocol::Task task,
                    std::string_view message) {
  TRY(bay.enter(repair, state, message));
  task.id = fmt::format("{}/{}", repair.id, ++repair.course.tasks);
  repair.course.task = std::move(task);
  return {};
}

bool is_in_use(Bay& bay, const Repair& repair) {
  return std::ranges::any_of(bay.holders(repair),
                             [](const leases::Lease* lease) { return lease->is_up(); });
}

Result<bool> waits_for_resumption(Bay& bay, Repair& repair) {
  if (repair.course.hurried || repair.reason == RepairReason::requested ||
      !TRY(automation(bay.tx)).halted)
    return false;
  repair.course.reboot_at.reset();
  TRY(wait(repair, "automatic repairs are halted"));
  return true;
}

// A GPU that still serves its holders is left to them. One that does not is theirs for the grace,
// in which they can save their work.
Result<bool> waits_for_holders(Bay& bay, Repair& repair) {
  const Course& course = repair.course;
  if (!repair.is_of_a_gpu() || course.pauses || course.hurried || !is_in_use(bay, repair))
    return false;
  const Time end = repair.opened_at + bay.policy.repair.grace;
  if (course.consented || (repair.impairs() && end <= bay.tx.now()))
    return waits_for_resumption(bay, repair);
  TRY(repair.impairs()
          ? wait(repair, "its leases have until " + in_words(end) + " to save their work", end)
          : wait(repair, "its leases run on until they end"));
  return true;
}

Result<> pause_holders(Bay& bay, Repair& repair) {
  if (std::exchange(repair.course.pauses, true) || !repair.is_of_a_gpu()) return {};
  return bay.tell_holders(
      repair,
      fmt::format("The pod is shut down while {} is seen to. It keeps its disk, its address "
                  "and its GPUs, and is not billed meanwhile.",
                  repair.device));
}

Result<> validate(Bay& bay, Repair& repair) {
  if (TRY(waits_for_holders(bay, repair))) return {};
  protocol::Task task{.kind = TaskKind::validate, .device = repair.device};
  // A fault that has stopped all the node's leases is not ended by a test of the idle GPUs alone.
  if (!repair.is_of_a_gpu() && repair.impairs()) TRY(pause_holders(bay, repair));
  if (repair.is_of_a_gpu()) {
    if (is_in_use(bay, repair)) TRY(pause_holders(bay, repair));
    task.gpus = {repair.device};
  }
  for (const fleet::Gpu& gpu : bay.gpus) {
    const bool is_idle =
        !gpu.busy && std::ranges::count(bay.claims, gpu.uuid, &leases::Claim::gpu) == 0;
    if (!repair.is_of_a_gpu() && gpu.present && (is_idle || repair.course.pauses) &&
        bay.repair_of(Component::gpu, gpu.uuid) == nullptr)
      task.gpus.push_back(gpu.uuid);
  }
  const std::string message =
      fmt::format("Validating {} under load.", text::count_of(std::ssize(task.gpus), "GPU"));
  return begin_task(bay, repair, RepairState::validating, std::move(task), message);
}

Result<> reset(Bay& bay, Repair& repair) {
  if (TRY(waits_for_holders(bay, repair)) || TRY(waits_for_resumption(bay, repair))) return {};
  TRY(pause_holders(bay, repair));
  repair.course.owed = Remedy::none;
  return begin_task(bay, repair, RepairState::resetting,
                    {.kind = TaskKind::reset, .gpus = {repair.device}},
                    fmt::format("Resetting the GPU: attempt {} of {}.", ++repair.course.resets,
                                bay.policy.repair.most_resets));
}

Result<> begin_reboot(Bay& bay, Repair& repair, std::string_view message) {
  repair.course.owed = Remedy::none;
  repair.course.boot = bay.node().host.boot;
  return begin_task(bay, repair, RepairState::rebooting,
                    {.kind = TaskKind::reboot, .boot = repair.course.boot.value_or("")}, message);
}

// Whether a lease would lose a pod that works. One that is cut off from a member still runs.
bool has_healthy_neighbours(const Bay& bay) {
  return std::ranges::any_of(bay.tenancy.leases, [](const leases::Lease& lease) {
    return lease.is_up() && lease.address &&
           (lease.state != protocol::LeaseState::impaired || lease.waits_for_a_member() ||
            lease.failure->code == "pod_down" || lease.failure->code == "node_silent" ||
            lease.failure->code == "requested");
  });
}

Result<> take_down(Bay& bay, Repair& repair) {
  Course& course = repair.course;
  const Time now = bay.tx.now();
  if (TRY(waits_for_holders(bay, repair)) || TRY(waits_for_resumption(bay, repair))) return {};
  if (const Time end = course.since + bay.policy.repair.grace;
      now < end && !course.hurried && !course.upgrade_to)
    return wait(repair,
                "no node is rebooted before " + in_words(end) + ", in case the fault is fleet-wide",
                end);
  if (!course.reboot_at) {
    Time at = now + course.notice.value_or(bay.policy.repair.notice);
    for (const Repair& other : bay.repairs) at = std::min(at, other.course.reboot_at.value_or(at));
    course.reboot_at = at;
  }
  if (now < *course.reboot_at && has_healthy_neighbours(bay))
    return wait(repair,
                "the node's leases have notice of a reboot at " + in_words(*course.reboot_at),
                *course.reboot_at);
  course.reboot_at = std::min(now, *course.reboot_at);
  TRY(pause_holders(bay, repair));
  if (course.upgrade_to)
    return begin_task(
        bay, repair, RepairState::upgrading,
        {.kind = TaskKind::upgrade, .versions = std::exchange(course.upgrade_to, std::nullopt)},
        "Upgrading the node.");
  return begin_reboot(bay, repair,
                      fmt::format("Rebooting the node: attempt {} of {}.", ++course.reboots,
                                  bay.policy.repair.most_reboots));
}

// A node or a service may be down for reasons that are not its own.
Result<bool> keeps_failing(Bay& bay, const Repair& repair) {
  if (repair.reason != RepairReason::fault || repair.course.mended || repair.course.tasks > 0 ||
      (repair.component != Component::gpu && repair.component != Component::nvswitch &&
       repair.component != Component::link))
    return false;
  return TRY(bay.tx.value<int64_t>("SELECT COUNT(*) FROM repairs WHERE device = ? AND node = ? AND "
                                   "reason = 'fault' AND opened_at > ? AND id <> ?",
                                   repair.device, repair.node, repair.opened_at - 7 * 24h,
                                   repair.id)) >= bay.policy.repair.most_repairs;
}

Result<> cordoned(Bay& bay, Repair& repair) {
  Course& course = repair.course;
  const RepairPolicy& rules = bay.policy.repair;
  if (TRY(keeps_failing(bay, repair)))
    return bay.enter(repair, RepairState::rma,
                     fmt::format("It has had {} in the week before.",
                                 text::count_of(rules.most_repairs, "repair")));
  if (!repair.has_faults() && repair.reason != RepairReason::requested) {
    course.owed = Remedy::none;
    course.upgrade_to.reset();
  }
  if (!bears_on_gpus(repair.component) && !repair.has_faults())
    return bay.close(repair, RepairOutcome::repaired, "The fault is over.");
  if (!course.upgrade_to && (course.owed == Remedy::inspect || !bears_on_gpus(repair.component) ||
                             (repair.worst_action() == Remedy::inspect && !course.mended)))
    return bay.enter(repair, RepairState::inspection, "No reset or reboot will mend this.");
  if (!bay.node().online) return wait(repair, "its node is not reporting");
  if (bay.is_going_down()) return wait(repair, "its node is being rebooted");
  if (const Time end = repair.opened_at + kBundleWait; course.wants_bundle && bay.tx.now() < end)
    return wait(repair, "its node is collecting logs", end);
  if (course.upgrade_to) return take_down(bay, repair);

  const bool is_lost = repair.is_of_a_gpu() && !bay.gpu(repair.device)->present;
  if (course.owed < Remedy::reset_gpu && !is_lost) {
    course.reboot_at.reset();
    return validate(bay, repair);
  }
  if (course.owed == Remedy::reset_gpu && repair.is_of_a_gpu() && !is_lost &&
      course.resets < rules.most_resets)
    return reset(bay, repair);
  if (bay.node().supplier && !TRY(catalog::listing_of(bay.tx, bay.node().id)).terms)
    return bay.enter(repair, RepairState::inspection,
                     "It is not listed, so a reboot is left to its supplier.");
  if (course.reboots < rules.most_reboots) return take_down(bay, repair);
  return bay.enter(repair, RepairState::rma,
                   fmt::format("{} and {} did not mend it.", text::count_of(course.resets, "reset"),
                               text::count_of(course.reboots, "reboot")));
}

Result<> try_again(Bay& bay, Repair& repair, Remedy at_least, std::string_view why) {
  repair.course.owed = std::max(repair.course.owed, at_least);
  repair.course.boot = bay.node().host.boot;
  repair.course.mended = false;
  return bay.enter(repair, RepairState::cordoned, why);
}

Result<> fail_validation(Bay& bay, Component component, const std::string& device,
                         const std::string& detail) {
  const bool is_of_a_gpu = component == Component::gpu;
  Repair& repair = *TRY(bay.raise(component, device, "failed_validation", Remedy::reset_gpu,
                                  is_of_a_gpu, "it failed validation: " + detail));
  // No pod is running on it, and none is to start again.
  repair.course.pauses |= is_of_a_gpu;
  if (is_of_a_gpu) repair.reason = RepairReason::fault;
  return {};
}

Result<> validated(Bay& bay, Repair& repair, const protocol::TaskResult& result) {
  const std::vector<std::string> asked = repair.course.task->gpus;
  repair.tests = result.tests;
  for (const protocol::GpuTest& test : result.tests) {
    if (std::ranges::count(asked, test.gpu) == 0 || bay.gpu(test.gpu) == nullptr) continue;
    if (const protocol::TestStep* step = test.failure(); step == nullptr) {
      TRY(bay.tx.execute(
          "UPDATE gpu_health SET validated_at = ?, failed_starts = '[]' WHERE uuid = ?",
          bay.tx.now(), test.gpu));
    } else if (result.done && !repair.is_of_a_gpu()) {
      TRY(fail_validation(bay, Component::gpu, test.gpu,
                          text::printable(step->name + ": " + step->found)));
    }
  }
  if (!result.done) {
    const std::string detail = text::printable(result.detail, 300);
    TRY(fail_validation(bay, repair.component, repair.device, detail));
    return try_again(bay, repair, std::max(Remedy::reset_gpu, repair.worst_action()),
                     fmt::format("Validation failed: {}.", detail));
  }
  Bay::end_fault(repair, "failed_validation");
  Bay::end_fault(repair, "failed_starts");
  if (repair.has_faults())
    return try_again(bay, repair, repair.worst_action(),
                     "Validation passed, but a fault is still open.");
  return bay.close(repair, RepairOutcome::repaired, "Validation passed. It is back on sale.");
}

Result<> finish_task(Bay& bay, Repair& repair, const protocol::TaskResult& result) {
  const std::string why = text::printable(result.detail, 300);
  switch (repair.state) {
    case RepairState::validating:
      return validated(bay, repair, result);
    case RepairState::resetting:
      if (result.done) return bay.enter(repair, RepairState::cordoned, "The GPU was reset.");
      // A GPU with no fault is not worth its neighbours' reboot.
      return try_again(bay, repair, repair.has_faults() ? Remedy::reset_gpu : Remedy::none,
                       fmt::format("The reset failed: {}.", why));
    case RepairState::upgrading:
      return result.done
                 ? begin_reboot(bay, repair, "The upgrade is installed. Rebooting the node.")
                 : bay.enter(repair, RepairState::inspection,
                             fmt::format("The upgrade failed: {}.", why));
    default:
      // Only a new boot shows that a reboot worked.
      return result.done ? Result<>()
                         : try_again(bay, repair, Remedy::reboot_node,
                                     fmt::format("The reboot failed: {}.", why));
  }
}

Result<> at_work(Bay& bay, Repair& repair) {
  if (repair.state == RepairState::validating && repair.course.owed >= Remedy::reset_gpu)
    return bay.enter(repair, RepairState::cordoned,
                     "The validation was given up, because of a new fault.");
  if (bay.tx.now() < *repair.deadline) return {};
  const std::string late =
      "the node did not finish within " + in_words(bay.policy.repair.task_timeout);
  if (bay.node().online) return finish_task(bay, repair, {.detail = late});
  if (!repair.takes_the_node_down()) {
    const bool was_resetting = repair.state == RepairState::resetting;
    return try_again(bay, repair, was_resetting ? Remedy::reset_gpu : Remedy::none,
                     "The node stopped reporting before it had finished.");
  }
  repair.course.owed = Remedy::reboot_node;
  return bay.enter(repair, RepairState::inspection,
                   fmt::format("The node has not come back after {}.",
                               in_words(bay.policy.repair.task_timeout)));
}

// A term would otherwise be tied to a GPU that may be away for weeks.
Result<> with_a_person(Bay& bay, Repair& repair) {
  if (repair.state == RepairState::inspection && !repair.faults.empty() && !repair.has_faults() &&
      repair.course.owed == Remedy::inspect)
    return bay.enter(repair, RepairState::cordoned, "The node no longer reports the fault.");
  for (leases::Lease* lease : bay.holders(repair)) {
    if (!repair.is_of_a_gpu() || lease->state != protocol::LeaseState::stopped || !lease->address ||
        !lease->is_in_term() || !lease->is_seen(protocol::Phase::stopped))
      continue;
    TRY(lifecycle::close_meter(bay.tx, *lease));
    TRY(lifecycle::vacate(bay.tx, *lease, lease->seen()->gpus_in_use));
    TRY(leases::note(bay.tx, *lease,
                     "One of its GPUs needs a person, so it gave them up. It is not billed until "
                     "it is started on others."));
    TRY(leases::save(bay.tx, *lease));
    TRY(fleet::desired_changed(bay.tx, bay.node().id));
  }
  repair.due_at = repair.deadline;
  if (!repair.is_of_a_gpu() || !repair.impairs() || !is_in_use(bay, repair)) return {};
  if (TRY(waits_for_holders(bay, repair))) return {};
  repair.course.waits_for.reset();
  return pause_holders(bay, repair);
}

Result<> step(Bay& bay, Repair& repair) {
  if (bay.node().removed) return bay.close(repair, RepairOutcome::removed, "Its node was removed.");
  if (repair.is_of_a_gpu() && bay.gpu(repair.device) == nullptr)
    return bay.close(repair, RepairOutcome::removed, "The card has been moved to another node.");
  if (repair.course.task) return at_work(bay, repair);
  if (*repair.deadline <= bay.tx.now()) {
    repair.overdue = true;
    repair.deadline = bay.tx.now() + bay.policy.repair.patience;
    TRY(bay.tell_staff(repair, protocol::NoticeType::repair_needs_person, "is still off sale",
                       fmt::format("{}. It has been in `{}` since {}.", repair.summary,
                                   name_of(repair.state), in_words(repair.course.since))));
  }
  return needs_a_person(repair.state) ? with_a_person(bay, repair) : cordoned(bay, repair);
}

}  // namespace

Result<> notice_reboot(Bay& bay) {
  for (Repair& repair : bay.repairs) {
    Course& course = repair.course;
    const bool was_wanted =
        repair.state == RepairState::rebooting ||
        (repair.state != RepairState::rma && !course.task &&
         (course.owed == Remedy::reset_gpu || course.owed == Remedy::reboot_node));
    if (!repair.is_open() || !was_wanted || course.boot == bay.node().host.boot) continue;
    if (course.owed != Remedy::inspect) course.owed = Remedy::none;
    course.boot = bay.node().host.boot;
    TRY(bay.enter(repair, RepairState::cordoned, "The node has started again."));
  }
  return {};
}

Result<> take_result(Bay& bay, const protocol::TaskResult& result) {
  for (Repair& repair : bay.repairs) {
    if (repair.course.task && repair.course.task->id == result.id) {
      // A fault that came meanwhile is not answered by this.
      if (repair.state == RepairState::validating && repair.course.owed >= Remedy::reset_gpu)
        return {};
      return finish_task(bay, repair, result);
    }
    if (repair.bundle_task() != result.id || !std::exchange(repair.course.wants_bundle, false))
      continue;
    repair.course.has_bundle = true;
    TRY(bay.tx.execute(
        "INSERT INTO repair_bundles (repair, text) VALUES (?, ?) ON CONFLICT DO NOTHING", repair.id,
        text::to_valid_utf8(
            std::string_view(result.detail).substr(0, protocol::kMostBundleBytes))));
    bay.write_down(repair, "The node's logs and readings were saved.");
  }
  return {};
}

Result<> climb(Bay& bay) {
  // More than any repair can change state without word from its node.
  constexpr int kMostSteps = 4;
  for (Repair& repair : bay.repairs) {
    for (int count = 0; count < kMostSteps && repair.is_open(); ++count) {
      const RepairState before = repair.state;
      TRY(step(bay, repair));
      if (repair.state == before) break;
    }
  }
  return bay.file();
}

Result<> work_on(Tx& tx, const Policy& policy, const NodeId& node,
                 const std::function<Result<>(Bay&)>& change) {
  lifecycle::Tenancy tenancy = TRY(lifecycle::lock_tenancy(tx, node));
  Bay bay = TRY(Bay::of(tx, policy, tenancy));
  if (change) TRY(change(bay));
  TRY(climb(bay));
  return capacity::observe(tx, policy, node);
}

Result<> write_off(Bay& bay, Repair& repair, RepairOutcome outcome, std::string_view message) {
  for (const leases::Claim& claim : bay.claims) {
    if (claim.gpu == repair.device && claim.quarantined)
      TRY(leases::lift_quarantine(bay.tx, claim));
  }
  TRY(bay.close(repair, outcome, message));
  TRY(fleet::forget_gpu(bay.tx, repair.node, repair.device));
  std::erase_if(bay.gpus, [&](const fleet::Gpu& gpu) { return gpu.uuid == repair.device; });
  TRY(bay.tx.execute("DELETE FROM gpu_health WHERE uuid = ? AND node = ?", repair.device,
                     repair.node));
  return {};
}

}  // namespace sublet::control::repair
