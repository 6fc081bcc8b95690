#include "control/orders/restarts.hpp"

#include "base/wording.hpp"
#include "control/leases/members.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/metering/limits.hpp"
#include "control/metering/quotas.hpp"
#include "control/products/pod.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/seating.hpp"
#include "planning/shortage.hpp"

namespace sublet::control::orders {
namespace {

using leases::Lease;
using protocol::LeaseState;

Result<> start_for_export(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.address) {
    return fail(ErrorKind::conflict, "wrong_state", "{} still has its GPUs; {}", lease.name,
                lease.is_in_term() ? "its term has paid for an ordinary start"
                                   : "try again once its node has confirmed the stop");
  }
  if (lease.is_metal())
    return fail(ErrorKind::conflict, "wrong_product",
                "{} is a whole server, so it cannot run without its GPUs", lease.name);
  const capacity::Stock stock = TRY(capacity::lock_stock(tx, *lease.node));
  if (!planning::may_share(stock.room(policy), scheduling::demand_of(policy, lease, tx.now())))
    return fail(ErrorKind::conflict, "insufficient_capacity",
                "its node is kept for one customer at a time, and another has it now");
  lease.address = TRY(products::pick_address(tx, policy, stock.node, stock.leases, lease));
  lease.exporting = {tx.now() + policy.leases.export_time, lease.deadline};
  lease.failure.reset();
  return leases::move(tx, lease, LeaseState::reserved,
                      "Starting for export, with no GPUs and no command.",
                      policy.leases.start_timeout);
}

Result<> take_room(Tx& tx, const Policy& policy, Lease& member) {
  TRY(scheduling::check_still_listed(tx, member));
  planning::Demand demand = scheduling::demand_of(policy, member, tx.now());
  demand.nodes = 1;
  demand.within = protocol::Closeness::region;
  demand.region.reset();
  demand.disk_bytes = 0;
  demand.volume_bytes = 0;
  demand.may_evict = false;
  demand.undisturbed.until = demand.undisturbed.from + 1ms;
  scheduling::Site site{TRY(capacity::lock_stock(tx, *member.node))};
  // A stopped server keeps its node from everybody else.
  if (member.is_metal())
    std::erase_if(site.stock.leases, [&](const Lease& each) { return each.id == member.id; });
  const planning::Room room = site.stock.room(policy);
  planning::Packer packer = scheduling::fresh_packer();
  auto opening = planning::opening_on(room, demand, packer);
  if (!opening) {
    return about(
        fmt::format("{} can start only on the node that has its disk, which is kept until {}",
                    member.name, in_words(*member.deadline)),
        Result<>(scheduling::no_room(*planning::shortage_of({&room, 1}, demand))));
  }
  site.opening = *std::move(opening);
  return scheduling::seat(tx, policy, {&member, 1}, {&site, 1}, demand);
}

Result<> start_member(Tx& tx, const Policy& policy, Lease& member) {
  TRY(lifecycle::close_meter(tx, member));
  member.failure.reset();
  if (TRY(leases::is_in_maintenance(tx, *member.node)))
    return fail(ErrorKind::conflict, "insufficient_capacity",
                "the node that has the disk of {} is in maintenance", member.name);
  if (TRY(leases::gpus_of(tx, member.id)).empty()) return take_room(tx, policy, member);
  if (TRY(leases::awaits_repair(tx, member)))
    return fail(ErrorKind::conflict, "under_repair",
                "a GPU of {} is being repaired; it is not billed meanwhile", member.name);
  // It keeps its claims through a term, and otherwise until the node confirms the stop.
  if (!member.is_in_term() && !TRY(leases::pins_over(tx, member)).empty())
    return fail(ErrorKind::conflict, "wrong_state", "{} is still stopping; try again in a moment",
                member.name);
  return leases::move(tx, member, LeaseState::reserved, "Starting again on the GPUs that it has.",
                      policy.leases.start_timeout);
}

}  // namespace

Result<> restart(Tx& tx, const Policy& policy, Lease& lease, const protocol::LeaseStart& start) {
  if (lease.is_up() && lease.exporting.has_value() == start.for_export) return {};
  std::vector<Lease> started =
      start.for_export ? std::vector{lease} : TRY(leases::members_of(tx, lease));
  for (Lease& member : started) {
    if (std::exchange(member.state, LeaseState::reserved) == LeaseState::stopped) continue;
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}; only a stopped lease can be started",
                member.name, member.exporting ? "up for export" : name_of(lease.state));
  }
  if (start.for_export) return start_for_export(tx, policy, lease);
  if (lease.rental && lease.rental->ended) {
    return fail(ErrorKind::conflict, "term_ended",
                "the term of {} has ended; extend it, or start it for export", lease.name);
  }
  if (lease.rental && start.on_exit == protocol::OnExit::terminate)
    return invalid("on_exit: a fixed term is paid for to its end, so use `keep` or `stop`");
  if (!lease.is_in_term()) {
    for (Lease& member : started) member.rental = lease.rental;
  }
  if (!lease.wants_gpus()) TRY(metering::check_quotas(tx, policy, started));
  if (!lease.is_in_term()) TRY(metering::check_affordable(tx, policy.billing, started));
  return leases::each_member(tx, lease, [&](Lease& member) {
    member.rental = started[member.rank].rental;
    member.pod.on_exit = start.on_exit.value_or(member.pod.on_exit);
    return start_member(tx, policy, member);
  });
}

Result<> extend(Tx& tx, const Policy& policy, Lease& lease, std::optional<protocol::Term> term) {
  if (!lease.rental || lease.rental->is_running() || lease.state != LeaseState::stopped) {
    if (!lease.exporting) return lifecycle::extend(tx, policy, lease, term);
    return fail(ErrorKind::conflict, "wrong_state", "{} is up for export; stop it first",
                lease.name);
  }
  TRY(lifecycle::add_term(tx, lease, term.value_or(lease.rental->periods.back().term)));
  return restart(tx, policy, lease, {});
}

}  // namespace sublet::control::orders
