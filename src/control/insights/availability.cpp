#include "control/capacity/rooms.hpp"
#include "control/catalog/offers.hpp"
#include "control/insights/schedule.hpp"
#include "control/leases/queue.hpp"
#include "planning/topology.hpp"

namespace sublet::control::insights {
namespace {

int64_t free_for(const planning::Room& room, const planning::Demand& demand,
                 const catalog::Offer& offer) {
  return planning::largest_order(room, demand, offer.disk_gib_per_gpu, offer.lot).whole();
}

protocol::Availability count(const Policy& policy, const catalog::Offer& offer,
                             std::span<const planning::Room* const> rooms, Time now) {
  const planning::Demand on_demand{.gpu_model = offer.gpu_model,
                                   .isolation = offer.isolation,
                                   .period = {now},
                                   .undisturbed = {now, now + policy.placement.drain_ahead},
                                   .disk_period = {now},
                                   .may_evict = true,
                                   .product = offer.product,
                                   .one_tenant_per_host = offer.one_tenant_per_host};
  planning::Demand brief = on_demand;
  brief.period.until = brief.undisturbed.until =
      now + policy.leases.start_timeout + policy.placement.notice + policy.placement.turnaround;
  brief.overtakes = [](const LeaseId&) { return true; };
  protocol::Availability found{offer.id, rooms.front()->location.region};
  for (const planning::Room* room : rooms)
    found.node_size = std::max(found.node_size, cards_for(*room, on_demand));
  std::map<std::string, int64_t> in_block;
  for (const planning::Room* room : rooms) {
    if (cards_for(*room, on_demand) == 0) continue;
    const int64_t free = free_for(*room, on_demand, offer);
    ++found.nodes;
    found.free_gpus += free;
    brief.may_evict = free > 0;
    found.gap_gpus += std::max<int64_t>(free_for(*room, brief, offer) - free, 0);
    found.largest =
        std::max(found.largest, is_share(offer.isolation) ? std::min<int64_t>(free, 1) : free);
    if (free < found.node_size || is_share(offer.isolation)) continue;
    ++found.whole_nodes;
    if (const auto block = planning::domain_of(room->location, protocol::Closeness::block))
      found.whole_nodes_in_one_block = std::max(found.whole_nodes_in_one_block, ++in_block[*block]);
  }
  return found;
}

}  // namespace

Result<std::vector<protocol::Availability>> availability(Tx& tx, const Policy& policy,
                                                         const std::optional<OrgId>& buyer) {
  const std::vector<planning::Room> rooms = TRY(capacity::rooms(tx));
  const std::vector<leases::Lease> queue = TRY(leases::queue(tx));
  std::map<std::string, std::vector<const planning::Room*>> regions;
  for (const planning::Room& room : rooms) regions[room.location.region].push_back(&room);
  std::vector<protocol::Availability> all;
  const auto offers = TRY(catalog::offers_on_sale(tx, buyer, {.limit = 1000}));
  for (const catalog::Offer& offer : offers.rows) {
    for (const auto& [region, in_region] : regions) {
      protocol::Availability found = count(policy, offer, in_region, tx.now());
      found.waiting_orders = std::ranges::count_if(queue, [&](const leases::Lease& lease) {
        return lease.terms.gpu_model == offer.gpu_model &&
               lease.needs.region.value_or(found.region) == found.region;
      });
      if (found.nodes > 0) all.push_back(std::move(found));
    }
  }
  return all;
}

}  // namespace sublet::control::insights
