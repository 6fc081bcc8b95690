#include "control/repair/bay.hpp"

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/meters.hpp"
#include "control/notifications/notices.hpp"
#include "control/repair/automation.hpp"

namespace sublet::control::repair {
namespace {

using leases::HoldKind;

constexpr size_t kMostFaults = 32;
constexpr size_t kMostEntries = 200;

HoldKind hold_for(const Repair& repair) {
  if (repair.reason == RepairReason::routine) return HoldKind::check;
  if (repair.reason == RepairReason::drift) return HoldKind::drift;
  return repair.component == Component::link ? HoldKind::rail : HoldKind::repair;
}

}  // namespace

Result<Bay> Bay::of(Tx& tx, const Policy& policy, lifecycle::Tenancy& tenancy) {
  Bay bay(tx, policy, tenancy);
  const NodeId& node = tenancy.node.id;
  bay.gpus = TRY(fleet::gpus_of(tx, node, node));
  bay.claims = TRY(leases::claims_on(tx, node));
  for (Repair& repair : TRY(open_on(tx, node))) {
    bay.as_filed_[repair.id] = json::print(repair);
    bay.repairs.push_back(std::move(repair));
  }
  bay.orders_as_filed_ = bay.orders();
  return bay;
}

const fleet::Gpu* Bay::gpu(const std::string& uuid) const {
  const auto found = std::ranges::find(gpus, uuid, &fleet::Gpu::uuid);
  return found == gpus.end() ? nullptr : &*found;
}

Repair* Bay::repair_of(Component component, const std::string& device) {
  for (Repair& repair : repairs) {
    if (repair.is_open() && repair.component == component && repair.device == device)
      return &repair;
  }
  return nullptr;
}

bool Bay::is_going_down() const {
  return std::ranges::any_of(repairs, &Repair::takes_the_node_down);
}

std::string Bay::name_of_part(const Repair& repair) const {
  if (const fleet::Gpu* card = gpu(repair.device)) return fmt::format("GPU {}", card->facts.index);
  if (repair.is_of_a_gpu()) return repair.device;
  if (repair.component == Component::bmc) return "the BMC";
  if (repair.device.empty() || repair.component == Component::node)
    return fmt::format("the {}", name_of(repair.component));
  return fmt::format("{} {}", name_of(repair.component), repair.device);
}

std::vector<leases::Lease*> Bay::holders(const Repair& repair) {
  std::vector<leases::Lease*> found;
  for (const leases::Claim& claim : claims) {
    if (claim.quarantined || (repair.is_of_a_gpu() && claim.gpu != repair.device)) continue;
    leases::Lease* lease = tenancy.find(claim.lease);
    if (lease != nullptr && std::ranges::count(found, lease) == 0) found.push_back(lease);
  }
  return found;
}

Result<Repair*> Bay::open(Component component, const std::string& device, RepairReason reason,
                          const std::string& summary) {
  if (Repair* known = repair_of(component, device)) return known;
  const Time now = tx.now();
  Repair& repair = repairs.emplace_back(Repair{.id = tx.new_id<RepairId>(),
                                               .node = node().id,
                                               .component = component,
                                               .device = device,
                                               .reason = reason,
                                               .summary = summary,
                                               .course = {.since = now},
                                               .fault_at = now,
                                               .opened_at = now,
                                               .deadline = now + policy.repair.patience});
  if (const fleet::Gpu* card = gpu(device)) {
    if (!card->facts.serial.empty()) repair.serial = card->facts.serial;
    repair.course.pci = card->facts.pci;
  }
  write_down(repair, fmt::format("Off sale: {}.", summary));
  TRY(tx.insert(repair));
  return &repair;
}

Result<> Bay::announce(Repair& repair) {
  repair.course.wants_bundle = repair.reason == RepairReason::fault;
  tx.after_commit([id = repair.id, node = repair.node, summary = repair.summary] {
    log::warning("a part went off sale", {{"repair", id}, {"node", node}, {"fault", summary}});
  });
  // A part that only a person can mend has a mail of its own.
  if (repair.worst_action() != Remedy::inspect)
    TRY(tell_staff(repair, protocol::NoticeType::repair_opened, "is off sale",
                   repair.summary + "."));
  if (!repair.is_of_a_gpu() && !repair.impairs()) return {};
  for (leases::Lease* lease : holders(repair)) {
    repair.leases.push_back(lease->id);
    // Its start is given up now, so that its owner need not wait to learn of it.
    if (repair.is_of_a_gpu() && lease->state < protocol::LeaseState::active)
      TRY(lifecycle::abandon(tx, policy, *lease,
                             {"gpu_fault", "one of its GPUs has a fault; order again"}));
  }
  if (!repair.is_of_a_gpu()) return {};
  return tell_holders(
      repair,
      repair.impairs()
          ? fmt::format("{} has a fault, and is being repaired: {}. Billing stopped at the fault.",
                        repair.device, repair.summary)
          : fmt::format(
                "{} needs attention: {}. It will be repaired when the lease ends, and you can ask "
                "for a replacement before then.",
                repair.device, repair.summary),
      !repair.impairs());
}

Result<Repair*> Bay::add_fault(Component component, const std::string& device,
                               protocol::RepairFault fault, RepairReason reason) {
  Repair& repair = *TRY(open(component, device, reason, fault.detail));
  if (const auto known = std::ranges::find(repair.faults, fault.key, &protocol::RepairFault::key);
      known != repair.faults.end()) {
    if (!known->over || fault.over) {
      known->count = fault.count;
      known->over = fault.over;
      return &repair;
    }
    repair.faults.erase(known);
  }
  if (repair.faults.size() >= kMostFaults &&
      std::erase_if(repair.faults, std::mem_fn(&protocol::RepairFault::over)) == 0)
    return &repair;
  const bool is_first = repair.faults.empty();
  repair.faults.push_back(fault);
  if (!is_first || repair.summary != fault.detail)
    write_down(repair, fmt::format("A fault: {}.", fault.detail));
  repair.fault_at = std::min(repair.fault_at, fault.at);
  if (!fault.over) {
    repair.course.owed = std::max(repair.course.owed, fault.action);
    repair.course.boot = node().host.boot;
    repair.course.mended = false;
  }
  for (const leases::Lease* lease : holders(repair)) {
    if (fault.impairs && !fault.over && is_delivered(lease->state))
      TRY(metering::stop_at(tx, *lease, fault.at));
  }
  if (!is_first) return &repair;
  repair.reason = reason;
  repair.summary = fault.detail;
  if (reason != RepairReason::upgrade) TRY(announce(repair));
  TRY(tx.update(repair));
  if (reason == RepairReason::fault) TRY(halt_if_too_many(tx, policy.repair));
  return &repair;
}

Result<Repair*> Bay::raise(Component component, const std::string& device, const std::string& code,
                           Remedy action, bool impairs, const std::string& detail) {
  return add_fault(
      component, device,
      {std::string(kServersOwn) + code, code, std::nullopt, action, impairs, detail, tx.now()});
}

void Bay::end_fault(Repair& repair, std::string_view code) {
  for (protocol::RepairFault& fault : repair.faults)
    fault.over |= fault.key.starts_with(kServersOwn) && fault.code == code;
}

void Bay::write_down(Repair& repair, std::string_view message) {
  if (repair.log.size() >= kMostEntries) repair.log.erase(repair.log.begin() + 1);
  repair.log.push_back({tx.now(), text::printable(message, 1000)});
}

Result<> Bay::enter(Repair& repair, RepairState state, std::string_view message) {
  Course& course = repair.course;
  const bool is_at_work = state > RepairState::cordoned && state <= RepairState::validating;
  repair.state = state;
  repair.overdue = false;
  repair.due_at = repair.deadline =
      tx.now() + (is_at_work ? policy.repair.task_timeout : policy.repair.patience);
  course.since = tx.now();
  course.task.reset();
  course.waits_for.reset();
  if (!repair.takes_the_node_down()) course.reboot_at.reset();
  write_down(repair, message);
  if (!needs_a_person(state)) return {};
  course.pauses &= repair.is_of_a_gpu() && repair.impairs();
  course.hurried = course.consented = course.mended = false;
  return tell_staff(repair, protocol::NoticeType::repair_needs_person,
                    state == RepairState::rma ? "needs replacing" : "needs a person",
                    fmt::format("{}. {}", repair.summary, message));
}

Result<> Bay::close(Repair& repair, protocol::RepairOutcome outcome, std::string_view message) {
  TRY(enter(repair, RepairState::closed, message));
  repair.outcome = outcome;
  repair.closed_at = tx.now();
  repair.due_at = repair.deadline = std::nullopt;
  if (std::exchange(repair.course.pauses, false) && outcome == protocol::RepairOutcome::repaired)
    TRY(tell_holders(repair, "Its hardware has passed validation, and the pod is starting again."));
  if (repair.reason != RepairReason::fault) return {};
  return tell_staff(repair, protocol::NoticeType::repair_closed,
                    fmt::format("was {}", name_of(outcome)), message);
}

Result<> Bay::tell_staff(const Repair& repair, protocol::NoticeType type, std::string_view happened,
                         std::string_view message) {
  const std::string title = fmt::format("{}: {} {}", node().name, name_of_part(repair), happened);
  if (const auto& supplier = node().supplier;
      supplier && type == protocol::NoticeType::repair_needs_person)
    TRY(notifications::tell_tenant(tx, {type, supplier, std::nullopt, repair.id.text(), title,
                                        std::string(message), "/supplier"}));
  return notifications::tell_staff(
      tx, {type, std::nullopt, std::nullopt, repair.id.text(), title, std::string(message),
           "/repairs/" + repair.id.text(), type != protocol::NoticeType::repair_closed});
}

Result<> Bay::tell_holders(const Repair& repair, std::string_view message, bool by_mail) {
  for (const leases::Lease* lease : holders(repair)) {
    if (!is_delivered(lease->state) && !lease->is_in_term()) continue;
    TRY(leases::note(tx, *lease, message));
    TRY(notifications::tell_tenant(
        tx, {protocol::NoticeType::lease_repair, lease->org, lease->project, lease->whole().text(),
             fmt::format("The hardware of lease {}", lease->name), std::string(message),
             "/leases/" + lease->whole().text(), by_mail}));
  }
  return {};
}

// All that the node's desired state takes from its repairs.
std::string Bay::orders() const {
  std::string all;
  for (const Repair& repair : repairs) {
    const Course& course = repair.course;
    if (repair.is_open() && (course.task || course.pauses || course.wants_bundle))
      all += fmt::format("{} {} {} {} {};", repair.id, course.task ? course.tasks : 0,
                         course.pauses, course.wants_bundle, name_of(repair.reason));
  }
  return all;
}

Result<> Bay::keep_holds() {
  std::vector<leases::Hold> wanted;
  for (const Repair& repair : repairs) {
    if (!repair.is_open()) continue;
    wanted.push_back({.kind = hold_for(repair),
                      .node = node().id,
                      .begins_at = repair.opened_at,
                      .gpu = repair.is_of_a_gpu() ? std::optional(repair.device) : std::nullopt,
                      .note = repair.is_of_a_gpu()
                                  ? fmt::format("{}: {}", name_of_part(repair), repair.summary)
                                  : repair.summary});
    if (repair.course.reboot_at)
      wanted.push_back({.kind = HoldKind::reboot,
                        .node = node().id,
                        .begins_at = *repair.course.reboot_at,
                        .note = repair.reason == RepairReason::upgrade
                                    ? "its software is being upgraded"
                                    : "it has a fault that nothing else mends"});
  }
  bool has_news = false;
  for (const leases::Hold& hold : TRY(leases::holds_on(tx, node().id))) {
    if (!is_for_repair(hold.kind) ||
        std::erase_if(wanted, [&](const leases::Hold& each) {
          return std::tie(each.kind, each.gpu, each.begins_at, each.note) ==
                 std::tie(hold.kind, hold.gpu, hold.begins_at, hold.note);
        }) > 0)
      continue;
    TRY(leases::drop_hold(tx, hold.id));
    has_news = true;
  }
  for (const leases::Hold& hold : wanted) TRY(leases::add_hold(tx, hold));
  if (!has_news && wanted.empty()) return {};
  tx.notify(std::string(kRepairTopic));
  return leases::wake_all_on(tx, node().id);
}

Result<> Bay::file() {
  for (const Repair& repair : repairs) {
    // A routine validation that found nothing is no part of a card's history.
    if (repair.reason == RepairReason::routine && !repair.is_open()) {
      TRY(tx.execute("DELETE FROM repairs WHERE id = ?", repair.id));
    } else if (as_filed_[repair.id] != json::print(repair)) {
      TRY(tx.update(repair));
    }
  }
  if (orders() != orders_as_filed_) TRY(fleet::desired_changed(tx, node().id));
  return keep_holds();
}

}  // namespace sublet::control::repair
