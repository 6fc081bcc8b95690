#include "control/metering/holdings.hpp"

#include "base/calendar.hpp"
#include "control/catalog/offers.hpp"
#include "control/identity/organisations.hpp"
#include "control/metering/funds.hpp"
#include "control/metering/till.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

using protocol::ServiceKind;

protocol::Item meter_for(ServiceKind service) {
  return service == ServiceKind::public_addresses ? protocol::Item::address
                                                  : protocol::Item::storage;
}

// It stands where a charge has its offer's id. Ids have no spaces, so it is never one of them.
std::string tariff_name(ServiceKind service) {
  constexpr std::string_view kNames[] = {"block volumes", "volume snapshots", "volume backups",
                                         "shared files",  "object buckets",   "public IPv4"};
  return std::string(kNames[static_cast<size_t>(service)]);
}

Time whole_second(Time time) { return std::chrono::floor<std::chrono::seconds>(time); }

Result<> charge_holding(Tx& tx, Holding& holding, Time until) {
  until = std::min(until, tx.now());
  if (holding.node)
    until = std::min(
        until, TRY(tx.value<Time>("SELECT last_seen_at FROM nodes WHERE id = ?", *holding.node)));
  until = whole_second(until);
  if (until <= holding.since) return {};
  // A suspended organisation can neither use what it holds nor give it up.
  if (TRY(identity::organisation(tx, holding.org.text())).standing == protocol::Standing::suspended)
    holding.since = until;
  const Percent discount =
      catalog::Offer().discount_under(TRY(contracts::account(tx, holding.org)).contract);
  const protocol::Item meter = meter_for(holding.service);
  Till till(tx, holding.org);
  while (holding.since < until) {
    const Time to = std::min(until, start_of_day(holding.since) + 24h);
    TRY(till.charge(
        {.meter = meter,
         .project = holding.project,
         .offer = tariff_name(holding.service),
         .from = holding.since,
         .to = to,
         .quantity = planning::quantity_held(meter, holding.level, (to - holding.since) / 1s),
         .unit_price = discount.rest().of(holding.price),
         .list_price = holding.price},
        std::nullopt));
    holding.since = to;
  }
  holding.price = TRY(price_of(tx, holding.service));
  TRY(tx.update(holding));
  return till.close();
}

}  // namespace

Result<Money> price_of(Tx& tx, ServiceKind service) {
  const auto found =
      TRY(tx.select<Money>("SELECT price FROM service_prices WHERE service = ?", service));
  return found.empty() ? Money() : found.front();
}

Result<std::vector<protocol::ServicePrice>> service_prices(Tx& tx) {
  std::vector<protocol::ServicePrice> all;
  for (size_t index = 0; index < shape_of<ServiceKind>().choices.size(); ++index) {
    const auto service = static_cast<ServiceKind>(index);
    all.push_back({service, TRY(price_of(tx, service)),
                   std::string(planning::unit_of(meter_for(service)).name)});
  }
  return all;
}

Result<protocol::ServicePrice> set_service_price(Tx& tx, const protocol::ServicePrice& price) {
  const std::string_view unit = planning::unit_of(meter_for(price.service)).name;
  if (price.unit != unit)
    return invalid("unit: {} are priced by the {}, so say so", name_of(price.service), unit);
  if (price.price < Money() || price.price > Money::of(1'000'000))
    return invalid("price: use 0 to 1000000");
  TRY(
      tx.execute("INSERT INTO service_prices (service, price) VALUES (?, ?) ON CONFLICT (service) "
                 "DO UPDATE SET price = excluded.price",
                 price.service, price.price));
  return price;
}

Result<> check_credit_for(Tx& tx, const OrgId& org, ServiceKind service) {
  const Funds funds = TRY(Funds::of(tx, org));
  if (funds.spendable() > Money() || funds.account.contract.use != protocol::AccountUse::customer ||
      TRY(price_of(tx, service)) == Money())
    return {};
  return fail(ErrorKind::unpaid, "insufficient_credit", "you have no credit left; add some first");
}

Result<> hold(Tx& tx, Holding holding) {
  if (auto before = TRY(tx.find<Holding>("WHERE id = ?", holding.id))) {
    if (before->level == holding.level && before->node == holding.node) return {};
    TRY(charge_holding(tx, *before, Time::max()));
    TRY(tx.execute("DELETE FROM holdings WHERE id = ?", holding.id));
  }
  if (holding.level <= 0) return {};
  holding.price = TRY(price_of(tx, holding.service));
  holding.since = std::chrono::ceil<std::chrono::seconds>(tx.now());
  return tx.insert(holding);
}

Result<> charge_holdings(Tx& tx, const OrgId& org, Time until) {
  for (Holding& holding : TRY(tx.all<Holding>("WHERE org = ? ORDER BY id", org)))
    TRY(charge_holding(tx, holding, until));
  return {};
}

Result<> skip_silence(Tx& tx, const NodeId& node) {
  for (Holding& holding : TRY(tx.all<Holding>("WHERE node = ? ORDER BY id", node))) {
    TRY(charge_holding(tx, holding, Time::max()));
    holding.since = std::chrono::ceil<std::chrono::seconds>(tx.now());
    TRY(tx.update(holding));
  }
  return {};
}

Time start_of_slice(const BillingPolicy& policy, Time time) {
  return Time(time.time_since_epoch() / policy.slice * policy.slice);
}

Result<std::vector<OrgId>> orgs_with_holdings_before(Tx& tx, Time time) {
  return tx.select<OrgId>(
      "SELECT DISTINCT org FROM holdings LEFT JOIN nodes ON nodes.id = node WHERE since < ? AND "
      "(node IS NULL OR last_seen_at >= since + 1000) ORDER BY 1",
      time);
}

}  // namespace sublet::control::metering
