#include "control/leases/pricing.hpp"

#include "planning/rating.hpp"

namespace sublet::control::leases {

using protocol::Item;
using protocol::RentalPeriod;

RentalPeriod period_at(const Lease& lease, Time time) {
  if (!lease.rental) {
    const Money price = lease.terms.price_per_gpu_hour;
    return {lease.terms.interruptible ? protocol::Term::interruptible : protocol::Term::on_demand,
            Time::min(), Time::max(), price, lease.terms.list_price.value_or(price)};
  }
  const auto& periods = lease.rental->periods;
  const auto found = std::ranges::find_if(periods, [&](auto& period) { return time < period.to; });
  return found == periods.end() ? periods.back() : *found;
}

int64_t own_quantity(const Lease& lease, Item meter, int64_t seconds) {
  const protocol::Resources& has = lease.hardware.resources;
  const int64_t level = meter == Item::vcpu      ? has.cpu_millis
                        : meter == Item::ram     ? has.memory_bytes
                        : meter == Item::storage ? has.disk_bytes
                                                 : 0;
  return planning::quantity_held(meter, level, seconds);
}

Money meters_per_hour(const Lease& lease) {
  Money sum;
  for (const protocol::MeterPrice& meter : lease.terms.meters) {
    if (meter.included > 0) continue;
    sum += planning::rate(meter.meter, lease.terms.discounted(meter.price),
                          own_quantity(lease, meter.meter, 3600));
  }
  return sum;
}

Money price_per_hour(const Lease& lease, Time time) {
  return planning::charge(period_at(lease, time).price_per_gpu_hour, lease.eighths, 3600) +
         meters_per_hour(lease);
}

Money committed(const Lease& lease, Time from, Time to) {
  if (!lease.rental || lease.rental->ended || lease.state >= LeaseState::releasing) return {};
  std::vector<RentalPeriod> periods = lease.rental->periods;
  from = std::chrono::floor<std::chrono::seconds>(from);
  if (!lease.rental->started) {
    if (!lease.wants_gpus()) return {};
    periods = {periods.back()};
    const Duration shift = lease.rental->booked ? 0s : from - periods[0].from;
    periods[0].to += shift;
    periods[0].from += shift;
  }
  Money sum;
  for (const RentalPeriod& period : periods) {
    const int64_t seconds = (std::min(period.to, to) - std::max(period.from, from)) / 1s;
    if (seconds <= 0) continue;
    sum += planning::charge(period.price_per_gpu_hour, lease.eighths, seconds) +
           meters_per_hour(lease).scaled(seconds, 3600);
  }
  return sum;
}

Money early_end_fee(const Lease& lease, Time now, int decimals) {
  if (!lease.rental || lease.is_shut_out()) return {};
  const Rental& rental = *lease.rental;
  const bool is_let_down =
      lease.booking && (lease.booking->risk || rental.periods.back().from + 1min < now);
  if (!rental.started && (is_let_down || rental.free_to_cancel_until.value_or(now) >= now))
    return {};
  if (lease.state == LeaseState::impaired && lease.rental->impaired_at <= now - 1h) return {};
  return lease.terms.early_end.value_or(Percent()).of(committed(lease, now), decimals);
}

}  // namespace sublet::control::leases
