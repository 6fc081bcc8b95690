#include "control/metering/measurements.hpp"

#include "base/text.hpp"
#include "control/catalog/offers.hpp"
#include "control/contracts/accounts.hpp"
#include "control/leases/lease.hpp"
#include "control/metering/till.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

using protocol::Measurement;

constexpr size_t kMostInBatch = 1000;
constexpr Duration kOldest = 400 * 24h;
// The rest of a line's range is for what a lease's own meter adds to it.
constexpr int64_t kMostInMonth = 8'000'000'000'000'000;

Result<> check(const Measurement& given, Time now) {
  if (!is_meter(given.meter)) return invalid("meter: use storage, egress, address, vcpu or ram");
  if (given.quantity < 0) return invalid("quantity: it must not be negative");
  if (given.to <= given.from || (given.to - given.from) % 1s != 0s)
    return invalid("to: it must be whole seconds after `from`");
  // The sender's clock may be a little ahead.
  if (given.to > now + 1min) return invalid("to: {} has not come yet", format_time(given.to));
  if (given.from < now - kOldest)
    return invalid("from: it is more than {} ago", format_duration(kOldest));
  if (given.to > Month::of(given.from).ends())
    return invalid("to: it is in a later UTC month than `from`; send one event for each");
  if (given.lease.has_value() == given.offer.has_value())
    return invalid("offer: give it or `lease`, and not both");
  return {};
}

// Who pays for a measurement, and by which prices.
struct Tariff {
  leases::Terms terms;
  ProjectId project;
  std::optional<std::string> lease_name;
};

class Recorder {
 public:
  Recorder(Tx& tx, const OrgId& org) : tx_(tx), org_(org), till_(tx, org) {}

  // Returns whether it was new.
  Result<bool> record(const Measurement& given) {
    if (given.id.size() > 100 || !check_label(given.id))
      return invalid("id: use 1 to 100 bytes, with no control characters");
    if (!TRY(tx_.select<int64_t>("SELECT 1 FROM charges WHERE org = ? AND source = ?", org_,
                                 given.id))
             .empty())
      return false;
    TRY(check(given, tx_.now()));
    const auto [entry, is_new] = tariffs_.try_emplace(
        {given.lease, given.offer, given.project, given.lease ? Time() : given.from});
    if (is_new) entry->second = TRY(given.lease ? tariff_of_lease(given) : tariff_of_offer(given));
    const auto& [terms, project, lease_name] = entry->second;
    const auto priced = std::ranges::find(terms.meters, given.meter, &protocol::MeterPrice::meter);
    if (priced == terms.meters.end()) {
      return given.lease ? invalid("meter: the lease has no price for {}", name_of(given.meter))
                         : invalid("meter: offer {} had no price for {} at {}", terms.offer,
                                   name_of(given.meter), format_time(given.from));
    }
    const int64_t quantity =
        given.meter == protocol::Item::egress
            ? given.quantity
            : planning::quantity_held(given.meter, given.quantity, (given.to - given.from) / 1s);
    const Money used =
        *TRY(till_.total(used_under(terms.offer, given.meter, Month::of(given.from)))) +
        Money::of(quantity);
    if (used > Money::of(kMostInMonth) ||
        planning::rate(given.meter, priced->price, used.count(0)) > planning::highest_charge())
      return invalid("quantity: it takes the month's {} out of range", name_of(given.meter));
    TRY(till_.charge({.meter = given.meter,
                      .source = given.id,
                      .lease = given.lease,
                      .lease_name = lease_name,
                      .project = project,
                      .offer = terms.offer,
                      .from = given.from,
                      .to = given.to,
                      .quantity = quantity,
                      .unit_price = terms.discounted(priced->price),
                      .list_price = priced->price},
                     priced->included));
    return true;
  }

  Result<> close() { return till_.close(); }

 private:
  Result<Tariff> tariff_of_lease(const Measurement& given) {
    const auto lease = TRY(leases::find(tx_, *given.lease));
    if (!lease || lease->org != org_)
      return invalid("lease: the organisation has no {}", *given.lease);
    if (given.project) return invalid("project: a lease has its own");
    return Tariff{lease->terms, lease->project, lease->name};
  }

  Result<Tariff> tariff_of_offer(const Measurement& given) {
    const auto offer = TRY(catalog::find_offer(tx_, *given.offer));
    if (!offer || offer->private_to.value_or(org_) != org_)
      return invalid("offer: the organisation has no offer \"{}\"", text::printable(*given.offer));
    return Tariff{{.offer = offer->id,
                   .discount = offer->discount_under(TRY(contracts::account(tx_, org_)).contract),
                   .meters = TRY(catalog::prices_at(tx_, offer->id, given.from)).prices.meters},
                  TRY(about("project", identity::project(tx_, {org_}, given.project))).id};
  }

  Tx& tx_;
  OrgId org_;
  Till till_;
  std::map<std::tuple<std::optional<LeaseId>, std::optional<std::string>,
                      std::optional<std::string>, Time>,
           Tariff>
      tariffs_;
};

template <class T>
Result<T> about_event(size_t index, Result<T> result) {
  if (result ||
      (result.error().kind != ErrorKind::invalid && result.error().kind != ErrorKind::not_found))
    return result;
  return invalid("events[{}].{}", index, result.error().detail);
}

}  // namespace

Result<protocol::MeasurementReceipt> record_measurements(Tx& tx,
                                                         const protocol::Measurements& batch) {
  if (batch.events.size() > kMostInBatch)
    return invalid("events: send at most {} at a time", kMostInBatch);
  std::map<std::string_view, OrgId> named;
  std::map<OrgId, std::vector<size_t>> by_org;
  for (size_t index = 0; index < batch.events.size(); ++index) {
    const auto [org, is_new] = named.try_emplace(batch.events[index].org);
    if (is_new)
      org->second =
          TRY(about_event(index, about("org", identity::organisation(tx, org->first)))).id;
    by_org[org->second].push_back(index);
  }
  protocol::MeasurementReceipt receipt;
  for (const auto& [org, indexes] : by_org) {
    TRY(identity::lock(tx, org));
    Recorder recorder(tx, org);
    for (const size_t index : indexes)
      ++(TRY(about_event(index, recorder.record(batch.events[index]))) ? receipt.recorded
                                                                       : receipt.repeated);
    TRY(recorder.close());
  }
  return receipt;
}

}  // namespace sublet::control::metering
