#include "control/leases/totals.hpp"

#include "control/leases/pricing.hpp"

namespace sublet::control::leases {
namespace {

Counted change_in(const Lease& lease, Time now) {
  const Counted after = count_of(lease, now), before = lease.counted.value_or(Counted());
  return {after.leases - before.leases, after.eighths - before.eighths,
          after.hourly - before.hourly};
}

}  // namespace

Counted count_of(const Lease& lease, Time now) {
  const int64_t leases = lease.rank == 0 && lease.state < LeaseState::releasing ? 1 : 0;
  if (lease.rental || !lease.wants_gpus()) return {leases};
  return {leases, lease.eighths.count, price_per_hour(lease, now)};
}

bool may_overlap(const Lease& one, const Lease& other, Time now, Duration turnaround) {
  const auto ends_first = [&](const Lease& first, const Lease& second) {
    const auto end = first.planned_end(now);
    return end && second.rental && second.rental->booked &&
           *end + turnaround <= second.rental->periods.back().from;
  };
  return !ends_first(one, other) && !ends_first(other, one);
}

Result<> recount(Tx& tx, Lease& lease) {
  const Counted change = change_in(lease, tx.now());
  lease.counted = count_of(lease, tx.now());
  if (change == Counted()) return {};
  const Counted had = TRY(tx.find<Total>("WHERE org = ? AND project = ? AND offer = ?", lease.org,
                                         lease.project, lease.terms.offer))
                          .value_or(Total())
                          .counted;
  TRY(
      tx.execute("INSERT INTO lease_totals (org, project, offer, counted) VALUES (?, ?, ?, ?) "
                 "ON CONFLICT (org, project, offer) DO UPDATE SET counted = excluded.counted",
                 lease.org, lease.project, lease.terms.offer,
                 Counted{had.leases + change.leases, had.eighths + change.eighths,
                         had.hourly + change.hourly}));
  return {};
}

Result<std::vector<Total>> totals_with(Tx& tx, std::span<const Lease> members) {
  std::vector<Total> totals = TRY(tx.all<Total>("WHERE org = ?", members.front().org));
  totals.reserve(totals.size() + members.size());
  for (const Lease& lease : members)
    totals.push_back({lease.org, lease.project, lease.terms.offer, change_in(lease, tx.now())});
  return totals;
}

Result<std::vector<Lease>> rentals_with(Tx& tx, std::span<const Lease> members) {
  std::vector<Lease> all = TRY(tx.all<Lease>(
      "WHERE org = ? AND ended_at IS NULL AND rental IS NOT NULL", members.front().org));
  std::erase_if(all, [&](const Lease& other) { return other.whole() == members.front().whole(); });
  if (members.front().rental) all.insert(all.end(), members.begin(), members.end());
  return all;
}

}  // namespace sublet::control::leases
