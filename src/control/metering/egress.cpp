#include "control/metering/egress.hpp"

#include "control/metering/holdings.hpp"
#include "control/metering/till.hpp"

namespace sublet::control::metering {
namespace {

// So that a fast sender cannot run far past its credit within one slice.
constexpr int64_t kMostUncharged = 1'000'000'000;

struct EgressCount {
  static constexpr std::string_view kTable = "egress";

  std::string id;
  LeaseId lease;
  int64_t bytes = 0;
  int64_t charged = 0;
  Time began_at;  // Of what is not charged.
  Time ended_at;
};
SUBLET_RECORD(EgressCount, id, lease, bytes, charged, began_at, ended_at)

const protocol::MeterPrice* egress_price(const leases::Lease& lease) {
  const auto priced =
      std::ranges::find(lease.terms.meters, protocol::Item::egress, &protocol::MeterPrice::meter);
  return priced == lease.terms.meters.end() ? nullptr : &*priced;
}

Result<> charge_count(Tx& tx, const leases::Lease& lease, EgressCount& count) {
  const int64_t quantity = count.bytes - std::exchange(count.charged, count.bytes);
  const protocol::MeterPrice* priced = egress_price(lease);
  if (quantity == 0 || priced == nullptr) return {};
  Till till(tx, lease.org);
  TRY(till.charge({.meter = protocol::Item::egress,
                   .lease = lease.id,
                   .lease_name = lease.name,
                   .project = lease.project,
                   .offer = lease.terms.offer,
                   .from = count.began_at,
                   .to = count.ended_at,
                   .quantity = quantity,
                   .unit_price = lease.terms.discounted(priced->price),
                   .list_price = priced->price},
                  priced->included));
  return till.close();
}

}  // namespace

Result<> record_egress(Tx& tx, const BillingPolicy& policy, const leases::Lease& lease,
                       const protocol::EgressReading& reading) {
  const std::string id = fmt::format("{}/{}", lease.id, reading.series);
  const Time now = std::chrono::floor<std::chrono::seconds>(tx.now());
  const auto known = TRY(tx.find<EgressCount>("WHERE id = ?", id));
  EgressCount count = known.value_or(EgressCount{id, lease.id});
  const bool is_past = count.bytes > count.charged && count.began_at < start_of_slice(policy, now);
  if (reading.bytes <= count.bytes && !is_past) return {};
  if (is_past) TRY(charge_count(tx, lease, count));
  if (count.bytes == count.charged) count.began_at = now;
  if (lease.exporting) count.charged += std::max<int64_t>(reading.bytes - count.bytes, 0);
  count.bytes = std::max(count.bytes, reading.bytes);
  count.ended_at = now + 1s;
  if (count.bytes - count.charged >= kMostUncharged) TRY(charge_count(tx, lease, count));
  return known ? tx.update(count) : tx.insert(count);
}

Result<> charge_egress(Tx& tx, const leases::Lease& lease) {
  if (egress_price(lease) == nullptr) return {};
  for (EgressCount& count :
       TRY(tx.all<EgressCount>("WHERE lease = ? AND bytes > charged", lease.id))) {
    TRY(charge_count(tx, lease, count));
    TRY(tx.update(count));
  }
  return {};
}

Result<int64_t> egress_of(Tx& tx, const LeaseId& lease) {
  return tx.value<int64_t>("SELECT COALESCE(SUM(bytes), 0) FROM egress WHERE lease = ?", lease);
}

}  // namespace sublet::control::metering
