#include "control/scheduling/scheduler.hpp"

#include "base/log.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/bookings.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/headroom.hpp"
#include "control/scheduling/seating.hpp"
#include "control/scheduling/waiting.hpp"
#include "planning/shortage.hpp"

namespace sublet::control::scheduling {
namespace {

using leases::Lease;

constexpr Duration kRetryAfter = 30s;

struct Doubt {
  Lease leader;
  std::string reason;
  bool has_way_out = false;
};

struct Doubts {
  std::vector<leases::Hold> spares;
  std::map<LeaseId, Doubt> leaders;
};

planning::Demand demand_to_move(const Policy& policy, const Lease& leader, Time now) {
  planning::Demand demand = demand_of(policy, leader, now);
  demand.may_use_spares = true;
  demand.overtakes = [](const LeaseId&) { return true; };
  return demand;
}

// A guess that writes nothing, so it can be made before each turn of the queue.
Result<bool> has_way_out(Tx& tx, const Policy& policy, const Lease& leader,
                         std::vector<planning::Room> rooms) {
  const auto members = TRY(leases::members_of(tx, leader));
  for (planning::Room& room : rooms) {
    if (std::ranges::count(members, room.node, &Lease::node) == 0) continue;
    for (planning::Card& card : room.cards)
      std::erase_if(card.holders, [&](const planning::Holder& holder) {
        return holder.is_pin && holder.period.from == leader.booking->starts_at;
      });
  }
  return !planning::shortage_of(rooms, demand_to_move(policy, leader, tx.now()));
}

Result<Doubts> find_doubts(Tx& tx, const Policy& policy) {
  Doubts doubts;
  for (const NodeId& node : TRY(capacity::doubtful_nodes(tx))) {
    const capacity::Stock stock =
        TRY(capacity::stock_of(tx, *TRY(tx.find<fleet::Node>("WHERE id = ?", node))));
    for (const leases::Hold& hold : stock.holds) {
      const auto doubt = stock.doubt_about(policy, hold);
      const Lease* member = doubt && hold.lease ? stock.lease(*hold.lease) : nullptr;
      if (doubt && hold.kind == leases::HoldKind::spare) doubts.spares.push_back(hold);
      if (member != nullptr && member->booking && !doubts.leaders.contains(member->whole()))
        doubts.leaders[member->whole()] = {TRY(leases::leader_of(tx, *member)), *doubt};
    }
  }
  if (doubts.leaders.empty()) return doubts;
  const auto rooms = TRY(capacity::rooms(tx));
  for (auto& [id, doubt] : doubts.leaders)
    doubt.has_way_out = TRY(has_way_out(tx, policy, doubt.leader, rooms));
  return doubts;
}

// Nothing has started, so all the members are placed afresh, on spares if need be. A refusal undoes
// it.
Result<> rebook(Tx& tx, const Policy& policy, Placer& placer, const Lease& listed,
                const std::string& doubt) {
  TRY(tx.lock_placement());
  const Lease leader = TRY(leases::lock(tx, listed));
  if (!leader.booking) return {};
  std::vector<Lease> members = TRY(leases::members_of(tx, leader));
  std::vector<NodeId> left;
  for (Lease& member : members) {
    TRY(leases::drop_holds_of(tx, member.id));
    left.push_back(*std::exchange(member.node, std::nullopt));
    TRY(leases::save(tx, member));
    TRY(leases::wake_all_on(tx, left.back()));
    TRY(capacity::file_room(tx, policy, TRY(capacity::lock_stock(tx, left.back()))));
  }
  const planning::Demand demand = demand_to_move(policy, leader, tx.now());
  auto found = TRY(placer.find(tx, policy, demand));
  if (const auto* shortage = std::get_if<protocol::Shortage>(&found)) return no_room(*shortage);
  TRY(seat(tx, policy, members, std::get<std::vector<Site>>(found), demand));
  for (const NodeId& node : left) TRY(capacity::observe(tx, policy, node));
  TRY(leases::note(tx, members.front(),
                   fmt::format("It was given other GPUs, because {}.", doubt)));
  return lifecycle::set_risk(tx, members.front(), std::nullopt);
}

}  // namespace

Result<bool> Scheduler::rescue(const Lease& leader, const std::string& doubt) {
  const Result<> moved =
      database_.write([&](Tx& tx) { return rebook(tx, policy_, placer_, leader, doubt); });
  if (moved) return true;
  if (moved.error().kind != ErrorKind::conflict) TRY(moved);
  if (leader.booking->risk) return false;
  return database_.write([&](Tx& tx) -> Result<bool> {
    Lease locked = TRY(leases::lock(tx, leader));
    if (locked.booking) TRY(lifecycle::set_risk(tx, locked, doubt));
    return true;
  });
}

Result<bool> Scheduler::settle_doubts() {
  Time now;
  const Doubts doubts = TRY(database_.read([&](Tx& tx) {
    now = tx.now();
    return find_doubts(tx, policy_);
  }));
  for (const leases::Hold& spare : doubts.spares) {
    TRY(database_.write([&](Tx& tx) -> Result<> {
      TRY(fleet::lock(tx, spare.node));
      TRY(leases::drop_hold(tx, spare.id));
      return capacity::observe(tx, policy_, spare.node);
    }));
  }
  std::erase_if(tried_at_, [&](const auto& each) { return each.second + kRetryAfter <= now; });
  // The soonest has the first pick.
  std::multimap<Time, const Doubt*> by_start;
  for (const auto& [id, doubt] : doubts.leaders) {
    if (!doubt.leader.booking->risk || doubt.has_way_out || !tried_at_.contains(id))
      by_start.emplace(doubt.leader.booking->starts_at, &doubt);
  }
  bool changed = !doubts.spares.empty();
  for (const auto& [start, doubt] : by_start) {
    tried_at_[doubt->leader.id] = now;
    changed |= TRY(rescue(doubt->leader, doubt->reason));
  }
  return changed;
}

bool Scheduler::make_round() {
  bool changed = false;
  const auto take = [&](const Result<bool>& done, std::string_view what) {
    changed |= log::succeeded(done, what) && *done;
  };
  take(settle_doubts(), "rescue reservations");
  take(top_up_spares(database_, policy_), "refill the headroom");
  take(work_the_queue(database_, policy_, placer_), "serve the queue");
  return changed;
}

}  // namespace sublet::control::scheduling
