#include "control/repair/replacements.hpp"

#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "control/leases/members.hpp"
#include "control/leases/output.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/meters.hpp"
#include "control/notifications/notices.hpp"
#include "control/repair/repairs.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/seating.hpp"
#include "planning/topology.hpp"

namespace sublet::control::repair {
namespace {

using leases::Lease;
using scheduling::Site;

planning::Demand demand_to_replace(const Policy& policy, const Lease& member, const Move& move,
                                   Time now) {
  planning::Demand demand = scheduling::demand_of(policy, member, now);
  demand.nodes = 1;
  demand.within = protocol::Closeness::region;
  demand.disk_bytes = member.hardware.resources.disk_bytes;
  demand.may_evict = false;
  demand.may_use_spares = move.has_fault && !member.terms.interruptible;
  if (move.has_fault) demand.overtakes = [](const LeaseId&) { return true; };
  return demand;
}

std::optional<Site> site_on(const Policy& policy, capacity::Stock stock,
                            const planning::Demand& demand) {
  planning::Packer packer = scheduling::fresh_packer();
  const planning::Room room = stock.room(policy);
  auto opening = planning::opening_on(room, demand, packer);
  if (!opening) return std::nullopt;
  opening->room = nullptr;
  return Site{std::move(stock), *std::move(opening)};
}

// The node as it would be without the lease.
Result<std::optional<Site>> site_at_home(Tx& tx, const Policy& policy, const Lease& member,
                                         const Move& move) {
  if (member.is_metal() || member.is_at_a_source()) return std::nullopt;
  capacity::Stock stock = TRY(capacity::lock_stock(tx, *member.node));
  const std::vector<std::string> held = TRY(leases::gpus_of(tx, member.id));
  for (fleet::Gpu& gpu : stock.gpus) {
    if (std::ranges::count(held, gpu.uuid) == 0) continue;
    gpu.busy = false;
    gpu.present &= move.has_fault && !member.hardware.share;
  }
  std::erase_if(stock.claims, [&](const leases::Claim& claim) {
    return claim.lease == member.id && !claim.quarantined;
  });
  std::erase_if(stock.leases, [&](const Lease& each) { return each.id == member.id; });
  planning::Demand demand = demand_to_replace(policy, member, move, tx.now());
  demand.disk_bytes = 0;
  demand.region.reset();
  demand.undisturbed.until = demand.undisturbed.from + 1ms;
  return site_on(policy, std::move(stock), demand);
}

// It stays as close to the other members as the order asked, and away from any node that may still
// have a pod of its.
Result<std::optional<Site>> site_elsewhere(Tx& tx, const Policy& policy, const Lease& member,
                                           const Move& move) {
  const auto shunned = TRY(tx.select<NodeId>(
      "SELECT node FROM leases WHERE id = ? OR leader = ? UNION SELECT node FROM claims "
      "WHERE lease = ? UNION SELECT node FROM strays WHERE lease = ?",
      member.id, member.whole(), member.id, member.id));
  const protocol::Closeness within =
      member.leader ? member.needs.within : protocol::Closeness::region;
  const auto domain = planning::domain_of(TRY(fleet::lock(tx, *member.node)).location(), within);
  std::vector<planning::Room> rooms = TRY(capacity::rooms(tx));
  std::erase_if(rooms, [&](planning::Room& room) {
    return std::ranges::count(shunned, *room.node) > 0 ||
           planning::domain_of(room.location, within) != domain || (member.leader && room.degraded);
  });
  const planning::Demand demand = demand_to_replace(policy, member, move, tx.now());
  planning::Packer packer = scheduling::fresh_packer();
  const auto openings = planning::place(rooms, demand, packer);
  if (openings.empty()) return std::nullopt;
  return site_on(policy, TRY(capacity::lock_stock(tx, *openings.front().room->node)), demand);
}

// Its outage stays open until the next run is handed over.
Result<> end_run(Tx& tx, const Policy& policy, Lease& member, std::string_view message) {
  if (!member.failure) {
    member.failure = {"requested", "it is being moved at your request"};
    TRY(metering::interrupt(tx, member));
  }
  TRY(lifecycle::close_meter(tx, member));
  member.failure.reset();
  member.interruption.reset();
  member.care.is_moving = true;
  member.goal = protocol::Goal::stopped;
  TRY(fleet::desired_changed(tx, *member.node));
  return leases::move(tx, member, protocol::LeaseState::reserved, message,
                      policy.leases.start_timeout);
}

Result<> move_member(Tx& tx, const Policy& policy, Lease& member, const Move& move) {
  auto site = TRY(site_at_home(tx, policy, member, move));
  const bool stays = site.has_value();
  if (!stays && member.has_block_volumes())
    return fail(ErrorKind::conflict, "insufficient_capacity",
                "its node has no other GPUs free, and has its volumes; terminate it, and order "
                "another lease with the same volumes");
  if (!stays && member.terms.supply)
    return fail(ErrorKind::conflict, "insufficient_capacity",
                "its supplier's node has no other GPUs free; order it again elsewhere with `sublet "
                "reorder`");
  if (!stays && move.may_lose_disk) site = TRY(site_elsewhere(tx, policy, member, move));
  if (!site)
    return fail(ErrorKind::conflict, "insufficient_capacity", "{}",
                move.may_lose_disk ? "no other GPUs are free, on its node or on another"
                                   : "its node has no other GPUs free; to move it to another node "
                                     "and lose its disk, add `allow_new_disk`");
  const NodeId home = *member.node;
  const auto address = member.address;
  const auto held = TRY(tx.all<leases::Claim>("WHERE lease = ? AND quarantined = 0", member.id));
  TRY(end_run(tx, policy, member,
              stays ? "Starting again on other GPUs of its node, with its disk and its address."
                    : "Starting again on another node, with an empty disk and a new address."));
  if (!stays) {
    // The node that it leaves may never speak again, so nothing is waited for.
    TRY(metering::settle(tx, member));
    TRY(leases::erase_output(tx, member.id));
    member.goal.reset();
    member.observed.reset();
    member.care.needs_a_disk = true;
  }
  TRY(leases::give_up_claims(tx, member.id, {}));
  TRY(scheduling::seat(tx, policy, {&member, 1}, {&*site, 1},
                       demand_to_replace(policy, member, move, tx.now())));
  if (stays) member.address = address;
  TRY(leases::save(tx, member));
  const std::vector<std::string> has = TRY(leases::gpus_of(tx, member.id));
  for (const leases::Claim& claim : held) {
    if (std::ranges::count(has, claim.gpu) == 0) TRY(leases::leave_behind(tx, claim, member.run));
  }
  if (!stays) TRY(capacity::observe(tx, policy, *member.node));
  TRY(capacity::observe(tx, policy, home));
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_repair, member.org, member.project, member.whole().text(),
           fmt::format("Lease {} is moving to other GPUs", member.name),
           stays ? "It keeps its disk and its address, and runs its command again."
                 : "It is on another node, with an empty disk, a new address and a new SSH host "
                   "key, and runs its command again.",
           "/leases/" + member.whole().text()});
}

}  // namespace

Result<std::vector<Move>> moves_due(Tx& tx, const Policy& policy, const Lease& leader) {
  const bool opted_in = leader.care.on_fault == protocol::OnFault::replace;
  std::vector<Move> moves;
  for (const Lease& member : TRY(leases::members_of(tx, leader))) {
    if (!is_delivered(member.state) || member.exporting) return std::vector<Move>();
    if (member.state != protocol::LeaseState::impaired || member.waits_for_a_member()) continue;
    const std::vector<std::string> gpus = TRY(leases::gpus_of(tx, member.id));
    if (std::ranges::any_of(TRY(open_on(tx, *member.node)), [&](const Repair& repair) {
          if (!repair.is_of_a_gpu())
            return opted_in && repair.impairs() &&
                   repair.fault_at + policy.repair.move_after <= tx.now();
          // A pod that waits for a person has nothing more to lose by a start beside its disk.
          return std::ranges::count(gpus, repair.device) > 0 &&
                 repair.reason == RepairReason::fault &&
                 (repair.impairs() || repair.course.pauses) && !repair.course.consented &&
                 (opted_in || (needs_a_person(repair.state) && repair.course.pauses));
        }))
      moves.push_back({member.id, true, opted_in});
  }
  return moves;
}

Result<> replace(Tx& tx, const Policy& policy, Lease& leader, std::span<const Move> moves) {
  return leases::each_member(tx, leader, [&](Lease& member) -> Result<> {
    if (!is_delivered(member.state) || member.exporting)
      return fail(ErrorKind::conflict, "wrong_state",
                  "{} is {}; only a running lease can be replaced", member.name,
                  member.exporting ? "up for export" : name_of(member.state));
    const auto move = std::ranges::find(moves, member.id, &Move::member);
    if (move != moves.end()) return move_member(tx, policy, member, *move);
    TRY(end_run(tx, policy, member, "Starting again, because another member is moving."));
    return capacity::observe(tx, policy, *member.node);
  });
}

}  // namespace sublet::control::repair
