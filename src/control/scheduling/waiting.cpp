#include "control/scheduling/waiting.hpp"

#include "base/json.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/members.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/queue.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/limits.hpp"
#include "control/notifications/notices.hpp"
#include "control/products/relay_ports.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/seating.hpp"
#include "planning/shortage.hpp"

namespace sublet::control::scheduling {
namespace {

using leases::Lease;
using Keeping = std::map<NodeId, LeaseId>;

// So many of the orders for one GPU model have nodes kept for them.
constexpr int kMostKeepers = 8;

planning::Demand demand_behind(const Policy& policy, const Lease& lease, Time now,
                               const std::set<LeaseId>& ahead) {
  planning::Demand demand = demand_of(policy, lease, now);
  if (!demand.overtakes)
    demand.overtakes = [&ahead](const LeaseId& other) { return !ahead.contains(other); };
  return demand;
}

// If one order has no room, nor has a later one with the same.
std::string shape_of_order(const Lease& lease) {
  return fmt::format("{} {} {} {} {} {} {}", lease.org, lease.terms.offer,
                     lease.terms.price_per_gpu_hour, lease.eighths, json::print(lease.needs),
                     lease.pod.min_cuda.value_or(Version()),
                     name_of(leases::period_at(lease, Time()).term)) +
         (lease.rental && lease.rental->auto_renew ? "+" : "");
}

// A node's room cannot say this, since all nodes behind NAT share one range.
Result<bool> relay_has_room(Tx& tx, const Policy& policy, const Lease& lease,
                            std::span<const Site> sites) {
  const auto wanted = (1 + lease.pod.ports.size()) *
                      static_cast<size_t>(std::ranges::count_if(
                          sites, [](const Site& site) { return site.stock.node.host.behind_nat; }));
  return wanted == 0 ||
         TRY(products::free_relay_ports(tx, policy.relay.ports.value(), wanted)).size() == wanted;
}

// Returns whether it left the queue.
Result<bool> serve(Tx& tx, const Policy& policy, Placer& placer, const Lease& waiting,
                   const std::set<LeaseId>& ahead) {
  Lease lease = TRY(leases::lock(tx, waiting));
  if (lease.state != protocol::LeaseState::queued) return true;
  const planning::Demand demand = demand_behind(policy, lease, tx.now(), ahead);
  auto found = TRY(placer.find(tx, policy, demand));
  auto* sites = std::get_if<std::vector<Site>>(&found);
  if (sites == nullptr || !TRY(relay_has_room(tx, policy, lease, *sites))) return false;
  std::vector<Lease> members = TRY(leases::members_of(tx, lease));
  for (Lease& member : members) fit_out(member, (*sites)[member.rank]);
  Result<> allowed = check_still_listed(tx, lease);
  if (allowed) allowed = metering::check_affordable(tx, policy.billing, members);
  if (!allowed) {
    if (allowed.error().kind >= ErrorKind::rate_limited) TRY(allowed);
    TRY(lifecycle::abandon(tx, policy, lease, {allowed.error().code, allowed.error().detail}));
    return true;
  }
  const std::set<NodeId> kept = TRY(leases::drop_holds_of(tx, lease.id));
  TRY(seat(tx, policy, members, *sites, demand));
  for (const NodeId& node : kept) TRY(capacity::observe(tx, policy, node));
  TRY(leases::end_wait(tx, lease.id, leases::AskOutcome::placed));
  TRY(notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_placed, lease.org, lease.project, lease.id.text(),
           fmt::format("Lease {} has left the queue", lease.name),
           "Room came free, and it is starting. It is billed from when it is ready.",
           "/leases/" + lease.id.text()}));
  return true;
}

struct Round {
  std::optional<Lease> servable;
  std::set<LeaseId> ahead;  // Of that one.
  Keeping before, after;
};

Result<Round> plan_round(Tx& tx, const Policy& policy, const std::set<LeaseId>& attempted) {
  Round round;
  for (const leases::Hold& hold : TRY(tx.all<leases::Hold>("WHERE kind = 'queue'")))
    round.before[hold.node] = *hold.lease;
  const std::vector<Lease> queue = TRY(leases::queue(tx));
  if (queue.empty()) return round;
  std::vector<planning::Room> rooms = TRY(capacity::rooms(tx));
  std::set<std::string> without_room;
  std::map<std::string, int> keepers;
  for (const Lease& lease : queue) {
    const planning::Demand demand = demand_behind(policy, lease, tx.now(), round.ahead);
    if (!attempted.contains(lease.id) && without_room.insert(shape_of_order(lease)).second &&
        !(demand.is_supplied
              ? planning::shortage_of(TRY(capacity::rooms_for(tx, policy, demand)), demand)
              : planning::shortage_of(rooms, demand))) {
      round.servable = lease;
      return round;
    }
    if (lease.terms.interruptible || demand.is_supplied ||
        ++keepers[lease.terms.gpu_model] > kMostKeepers)
      continue;
    const int64_t doublings =
        std::clamp<int64_t>((tx.now() - lease.created_at) / policy.placement.patience, 0, 20);
    const auto kept =
        planning::nodes_to_keep(rooms, demand, lease.id, lease.needs.nodes << doublings);
    for (const NodeId& node : kept) round.after[node] = lease.id;
    for (planning::Room& room : rooms) {
      if (room.kept_for == lease.id) room.kept_for.reset();
      if (const auto keeper = round.after.find(*room.node); keeper != round.after.end())
        room.kept_for = keeper->second;
    }
    round.ahead.insert(lease.id);
  }
  return round;
}

Result<> keep_nodes(Tx& tx, const Policy& policy, const Round& round) {
  TRY(tx.lock_placement());
  std::vector<std::pair<NodeId, LeaseId>> differences;
  std::ranges::set_symmetric_difference(round.before, round.after, std::back_inserter(differences));
  for (const auto& [node, lease] : differences) {
    TRY(fleet::lock(tx, node));
    TRY(leases::drop_queue_holds(tx, node));
    if (const auto keeper = round.after.find(node); keeper != round.after.end())
      TRY(leases::add_hold(tx, {.kind = leases::HoldKind::queue,
                                .node = node,
                                .begins_at = tx.now(),
                                .lease = keeper->second}));
    TRY(capacity::observe(tx, policy, node));
  }
  return {};
}

}  // namespace

Result<std::vector<Lease>> lock_queue_and(Tx& tx, std::set<OrgId> orgs) {
  std::vector<Lease> queue = TRY(leases::queue(tx));
  for (const Lease& lease : queue) orgs.insert(lease.org);
  for (const OrgId& org : orgs) TRY(identity::lock(tx, org));
  return queue;
}

Result<> serve_before_newcomer(Tx& tx, const Policy& policy, Placer& placer, std::set<OrgId> orgs) {
  constexpr size_t kMostTried = 16;
  const std::vector<Lease> queue = TRY(lock_queue_and(tx, std::move(orgs)));
  std::set<LeaseId> ahead;
  std::set<std::string> without_room;
  for (const Lease& lease : queue) {
    if (without_room.size() == kMostTried) break;
    const std::string shape = shape_of_order(lease);
    if (lease.needs.nodes == 1 && !without_room.contains(shape)) {
      if (TRY(serve(tx, policy, placer, lease, ahead))) continue;
      without_room.insert(shape);
    }
    ahead.insert(lease.id);
  }
  return {};
}

Result<bool> work_the_queue(store::Database& database, const Policy& policy, Placer& placer) {
  bool changed = false;
  std::set<LeaseId> attempted;
  for (;;) {
    const Round round =
        TRY(database.read([&](Tx& tx) { return plan_round(tx, policy, attempted); }));
    if (!round.servable) {
      if (round.before == round.after) return changed;
      TRY(database.write([&](Tx& tx) { return keep_nodes(tx, policy, round); }));
      return true;
    }
    attempted.insert(round.servable->id);
    changed |= TRY(database.write([&](Tx& tx) -> Result<bool> {
      TRY(tx.lock_placement());
      return serve(tx, policy, placer, *round.servable, round.ahead);
    }));
  }
}

}  // namespace sublet::control::scheduling
