#include "control/repair/requests.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/repair/automation.hpp"
#include "control/repair/ladder.hpp"
#include "control/repair/replacements.hpp"

namespace sublet::control::repair {
namespace {

template <class... Args>
std::unexpected<Error> wrong_state(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::conflict, "wrong_state", detail, std::forward<Args>(args)...);
}

Result<> carry_out(Bay& bay, Repair& repair, protocol::RepairVerb verb, const std::string& by) {
  const fleet::Gpu* gpu = bay.gpu(repair.device);
  const bool is_lost = gpu != nullptr && !gpu->present;
  if (repair.takes_the_node_down())
    return wrong_state("its node is being rebooted; try again when it is back");
  switch (verb) {
    case protocol::RepairVerb::proceed:
      if (repair.state != RepairState::cordoned)
        return wrong_state("it is in `{}`; only a cordoned repair waits to proceed",
                           name_of(repair.state));
      repair.course.hurried = true;
      bay.write_down(repair, "Told to proceed" + by);
      return {};
    case protocol::RepairVerb::validate:
      if (is_lost)
        return wrong_state("the driver does not show this GPU; put it back, or retire it");
      if (!bears_on_gpus(repair.component) && repair.has_faults())
        return wrong_state(
            "its node still reports the fault; it closes by itself once that is over");
      repair.course.owed = Remedy::none;
      repair.course.earlier_resets += std::exchange(repair.course.resets, 0);
      repair.course.earlier_reboots += std::exchange(repair.course.reboots, 0);
      repair.course.mended = true;
      return bay.enter(repair, RepairState::cordoned, "Marked as mended" + by);
    case protocol::RepairVerb::rma:
      if (repair.state != RepairState::rma)
        return bay.enter(repair, RepairState::rma, "Sent to RMA" + by);
      bay.write_down(repair, "Updated" + by);
      return {};
    case protocol::RepairVerb::retire:
      if (!is_lost) return wrong_state("only a GPU that its node no longer shows can be retired");
      if (!bay.holders(repair).empty())
        return wrong_state("lease {} still holds it", bay.holders(repair).front()->id);
      return write_off(bay, repair, protocol::RepairOutcome::retired, "Retired" + by);
  }
  return {};
}

}  // namespace

Result<> count_request(Tx& tx, leases::Lease& lease) {
  constexpr size_t kMostRequests = 3;
  if (!is_delivered(lease.state) || lease.exporting)
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}, so it is not running on GPUs",
                lease.name, lease.exporting ? "up for export" : name_of(lease.state));
  if (lease.is_at_a_source())
    return fail(ErrorKind::conflict, "wrong_product",
                "{} runs at another operator; order it again elsewhere with `sublet reorder`",
                lease.name);
  std::vector<Time>& requests = lease.care.requests;
  std::erase_if(requests, [&](Time at) { return at <= tx.now() - 24h; });
  if (requests.size() >= kMostRequests)
    return fail(ErrorKind::conflict, "limit_reached",
                "a lease can have {} {} a day; ask again at {}, or open a ticket", kMostRequests,
                lease.is_metal() ? "reinstalls or replacements" : "resets or replacements",
                in_words(requests.front() + 24h));
  requests.push_back(tx.now());
  return leases::save(tx, lease);
}

Result<Repair> send_for_repair(Tx& tx, const Policy& policy, const NodeId& node,
                               const protocol::NewRepair& request, std::string_view who) {
  TRY(about("note", check_label(request.note)));
  if (request.action == Remedy::restart_app)
    return invalid("action: use none, reset_gpu, reboot_node or inspect");
  RepairId id;
  TRY(work_on(tx, policy, node, [&](Bay& bay) -> Result<> {
    const auto gpu = std::ranges::find_if(bay.gpus, [&](const fleet::Gpu& each) {
      return each.uuid == request.gpu || std::to_string(each.facts.index) == request.gpu;
    });
    if (gpu == bay.gpus.end())
      return not_found("gpu: {} has no GPU \"{}\"", bay.node().name, text::printable(request.gpu));
    if (const Repair* open = bay.repair_of(Component::gpu, gpu->uuid))
      return fail(ErrorKind::conflict, "under_repair", "GPU {} already has the open repair {}",
                  gpu->facts.index, open->id);
    Repair& repair =
        *TRY(bay.open(Component::gpu, gpu->uuid, RepairReason::requested, request.note));
    repair.course.owed = request.action.value_or(Remedy::none);
    repair.course.boot = bay.node().host.boot;
    bay.write_down(repair, fmt::format("Asked for by {}.", who));
    id = repair.id;
    return {};
  }));
  return find(tx, id.text());
}

Result<Repair> act_on(Tx& tx, const Policy& policy, const Repair& listed,
                      const protocol::RepairAction& action, std::string_view who) {
  if (action.note) TRY(about("note", check_prose(*action.note, 500)));
  if (action.reference) TRY(about("reference", check_label(*action.reference)));
  TRY(work_on(tx, policy, listed.node, [&](Bay& bay) -> Result<> {
    const auto repair = std::ranges::find(bay.repairs, listed.id, &Repair::id);
    if (repair == bay.repairs.end()) return wrong_state("the repair is closed");
    if (repair->reason == RepairReason::routine) repair->reason = RepairReason::requested;
    if (action.reference) repair->reference = action.reference;
    return carry_out(
        bay, *repair, action.action,
        action.note ? fmt::format(" by {}: {}", who, *action.note) : fmt::format(" by {}.", who));
  }));
  return find(tx, listed.id.text());
}

Result<> request_reset(Tx& tx, const Policy& policy, const leases::Lease& listed,
                       const protocol::GpuReset& request) {
  if (listed.hardware.share)
    return fail(ErrorKind::conflict, "shared_gpu",
                "{} has a share, and a reset would end its neighbours' work; ask for a replacement",
                listed.name);
  if (listed.is_metal())
    return fail(ErrorKind::conflict, "wrong_product", "{} is a whole server; power-cycle it",
                listed.name);
  if (!listed.node)
    return wrong_state("{} is {}, so it is not running on GPUs", listed.name,
                       name_of(listed.state));
  return work_on(tx, policy, *listed.node, [&](Bay& bay) -> Result<> {
    leases::Lease* lease = bay.tenancy.find(listed.id);
    if (lease == nullptr)
      return wrong_state("{} is over, so it is not running on GPUs", listed.name);
    TRY(count_request(tx, *lease));
    std::vector<std::string> gpus = TRY(leases::gpus_of(tx, lease->id));
    if (request.gpu)
      std::erase_if(gpus, [&](const std::string& gpu) { return gpu != *request.gpu; });
    if (gpus.empty())
      return invalid("gpu: {} does not hold \"{}\"", lease->name,
                     text::printable(request.gpu.value_or("")));
    for (const std::string& gpu : gpus) {
      Repair& repair = *TRY(
          bay.open(Component::gpu, gpu, RepairReason::requested, "its tenant asked for a reset"));
      if (repair.state != RepairState::cordoned || repair.course.pauses)
        return fail(ErrorKind::conflict, "under_repair",
                    "{} is already being repaired; you can ask for a replacement", gpu);
      repair.course.owed = std::max(repair.course.owed, Remedy::reset_gpu);
      repair.course.boot = bay.node().host.boot;
      repair.course.consented = true;
      if (std::ranges::count(repair.leases, lease->id) == 0) repair.leases.push_back(lease->id);
    }
    return leases::note(
        tx, *lease,
        fmt::format("You asked for {} to be reset.", text::count_of(std::ssize(gpus), "GPU")));
  });
}

Result<> request_replacement(Tx& tx, const Policy& policy, const leases::Lease& listed,
                             const protocol::Replacement& request) {
  TRY(tx.lock_placement());
  leases::Lease member = TRY(leases::lock(tx, listed));
  TRY(count_request(tx, member));
  const std::vector<std::string> gpus = TRY(leases::gpus_of(tx, member.id));
  const bool has_fault =
      !TRY(fleet::lock(tx, *member.node)).online ||
      std::ranges::any_of(TRY(open_on(tx, *member.node)), [&](const Repair& repair) {
        return repair.reason == RepairReason::fault &&
               (repair.is_of_a_gpu() ? std::ranges::count(gpus, repair.device) > 0
                                     : repair.impairs());
      });
  leases::Lease leader = TRY(leases::leader_of(tx, member));
  return replace(tx, policy, leader,
                 std::array{Move{member.id, has_fault, request.allow_new_disk}});
}

Result<> choose_on_fault(Tx& tx, const leases::Lease& listed, protocol::OnFault choice) {
  leases::Lease leader = TRY(leases::lock(tx, TRY(leases::leader_of(tx, listed))));
  if (leader.state >= protocol::LeaseState::releasing)
    return wrong_state("{} is {}", leader.name, name_of(leader.state));
  if (leader.care.on_fault == choice) return {};
  TRY(leases::each_member(tx, leader, [&](leases::Lease& member) {
    member.care.on_fault = choice;
    return leases::save(tx, member);
  }));
  tx.notify(std::string(kRepairTopic));
  return leases::note(tx, leader,
                      choice == protocol::OnFault::replace
                          ? "After a fault it will be started on other GPUs."
                          : "After a fault it will wait for the repair.");
}

}  // namespace sublet::control::repair
