#include "control/scheduling/demands.hpp"

#include "control/capacity/wares.hpp"
#include "control/catalog/listings.hpp"
#include "control/catalog/suppliers.hpp"
#include "control/leases/keeping.hpp"

namespace sublet::control::scheduling {

planning::Demand demand_of(const Policy& policy, const leases::Lease& lease, Time now) {
  const PlacementPolicy& rules = policy.placement;
  const bool is_booked = lease.rental && lease.rental->booked && !lease.rental->started;
  const Time from = is_booked && lease.rental->periods.back().from > now + 1s
                        ? lease.rental->periods.back().from
                        : now;
  std::optional<Time> end;
  if (lease.rental && !lease.rental->auto_renew) {
    const protocol::RentalPeriod& last = lease.rental->periods.back();
    end = is_booked || lease.rental->started
              ? last.to
              : now + policy.leases.start_timeout + (last.to - last.from);
  }
  planning::Demand demand{.gpu_model = lease.terms.gpu_model,
                          .isolation = lease.terms.isolation,
                          .buyer = lease.org,
                          .gpus = lease.eighths,
                          .nodes = lease.needs.nodes,
                          .disk_bytes = lease.needs.disk_bytes,
                          .ports = 1 + std::ssize(lease.pod.ports),
                          .min_cuda = lease.pod.min_cuda,
                          .region = lease.needs.region,
                          .within = lease.needs.within,
                          .is_future = from > now,
                          .period = {from},
                          .undisturbed = {from, end.value_or(from + rules.drain_ahead)},
                          .disk_period = {from},
                          .may_evict = from == now && !lease.terms.is_partners,
                          .features = lease.needs.features,
                          .node = lease.needs.node,
                          .volume_bytes = lease.needs.volume_bytes.value_or(0),
                          .product = lease.terms.product,
                          .one_tenant_per_host = lease.terms.one_tenant_per_host};
  if (end) {
    demand.period.until = *end + leases::turnaround(policy, lease);
    demand.disk_period.until = *end + policy.leases.keep_stopped;
  }
  if (lease.terms.interruptible) {
    // It must at least have the time to start before it is given notice.
    demand.period.until = demand.undisturbed.until =
        now + policy.leases.start_timeout + rules.notice + rules.turnaround;
    demand.overtakes = [](const LeaseId&) { return true; };
    demand.outbids = lease.terms.is_bid ? capacity::outbid_by(*lease.terms.list_price) : 0;
  }
  if (const auto& supply = lease.terms.supply) {
    demand.node = supply->node;
    demand.is_supplied = true;
    demand.undisturbed.until = now + std::max<Duration>(supply->notice, 1ms);
  }
  return demand;
}

Result<> check_still_listed(Tx& tx, const leases::Lease& lease) {
  if (const auto partner =
          lease.terms.is_partners ? TRY(catalog::find_partner(tx, lease.org)) : std::nullopt;
      partner && (!partner->on_sale || lease.terms.price_per_gpu_hour < partner->floor))
    return fail(ErrorKind::conflict, "listing_changed",
                "the operator no longer offers you capacity at this lease's price");
  if (!lease.terms.supply) return {};
  const catalog::Listing listing = TRY(catalog::listing_of(tx, lease.terms.supply->node));
  std::optional<std::string> why = listing.why_not_on_sale(tx.now());
  if (!why) {
    const Money least =
        listing.terms->floor.value_or(listing.terms->price_per_gpu_hour.value_or(Money()));
    if (lease.terms.price_per_gpu_hour < least)
      why = fmt::format("its least price has risen to {}", least);
  }
  if (!why) return {};
  return fail(ErrorKind::conflict, "listing_changed", "the node cannot be had, because {}", *why);
}

std::unexpected<Error> no_room(const protocol::Shortage& shortage) {
  if (shortage.constraint == protocol::Constraint::cuda)
    return fail(ErrorKind::conflict, "cuda_too_old", "{}", shortage.detail);
  return fail(ErrorKind::conflict, "insufficient_capacity", "there is no room: {}",
              shortage.detail);
}

}  // namespace sublet::control::scheduling
