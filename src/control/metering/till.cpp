#include "control/metering/till.hpp"

#include "control/identity/organisations.hpp"
#include "control/metering/takings.hpp"
#include "planning/invoice_lines.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {

using protocol::Item;

std::string spent_in(const ProjectId& project, Month month) {
  return fmt::format("spent/{}/{}", project, month);
}
std::string spent_on(std::string_view offer) { return fmt::format("spent/{}", offer); }
std::string set_up_for(std::string_view offer) { return fmt::format("set-up/{}", offer); }

std::string used_under(std::string_view offer, Item meter, Month month) {
  return fmt::format("used/{}/{}/{}", offer, name_of(meter), month);
}

Result<Money> tally(Tx& tx, const OrgId& org, const std::string& name) {
  const auto found =
      TRY(tx.select<Money>("SELECT total FROM tallies WHERE org = ? AND name = ?", org, name));
  return found.empty() ? Money() : found.front();
}

Result<> Till::charge(protocol::UsageRecorded usage) {
  const int64_t quantity = usage.gpu_eighths * usage.seconds;
  usage.amount = planning::rate(Item::gpu, usage.price_per_gpu_hour, quantity);
  const EventId event = TRY(chain_.append(usage));
  transfers_.push_back(TRY(record_sale(tx_, org_,
                                       {.id = event,
                                        .kind = protocol::EarningKind::usage,
                                        .lease = usage.lease,
                                        .gpu_eighths = usage.gpu_eighths,
                                        .price_per_gpu_hour = usage.price_per_gpu_hour,
                                        .from = usage.from,
                                        .to = usage.from + 1s * usage.seconds,
                                        .gross = usage.amount})));
  return enter({.event = event,
                .org = org_,
                .item = Item::gpu,
                .project = usage.project,
                .lease = usage.lease,
                .offer = usage.offer,
                .term = usage.term,
                .eighths = usage.gpu_eighths,
                .price = usage.price_per_gpu_hour,
                .list_price = *usage.list_price,
                .quantity = quantity,
                .began_at = usage.from,
                .ended_at = usage.to},
               usage.amount);
}

Result<> Till::charge(protocol::QuantityRecorded usage, std::optional<int64_t> allowance) {
  Money& used = *TRY(total(used_under(usage.offer, usage.meter, Month::of(usage.from))));
  const Money free =
      Money::of(allowance.value_or(0) * planning::unit_of(usage.meter).base_units) - used;
  usage.included = std::clamp(free, Money(), Money::of(usage.quantity)).count(0);
  used += Money::of(usage.quantity);
  usage.amount = planning::rate(usage.meter, usage.unit_price, usage.quantity - usage.included);
  if (is_tokens(usage.meter))
    TRY(record_token_sale(tx_, org_, usage.offer, usage.from, usage.amount));
  return enter({.event = TRY(chain_.append(usage)),
                .org = org_,
                .source = usage.source,
                .item = usage.meter,
                .project = usage.project,
                .lease = usage.lease,
                .offer = usage.offer,
                .price = usage.unit_price,
                .list_price = usage.list_price,
                .quantity = usage.quantity,
                .included = usage.included,
                .began_at = usage.from,
                .ended_at = usage.to},
               usage.amount);
}

Result<EventId> Till::charge(const protocol::FeeCharged& fee) {
  EventId event = TRY(chain_.append(fee));
  TRY(enter({.event = event,
             .org = org_,
             .item = Item::fee,
             .project = fee.project,
             .lease = fee.lease,
             .offer = fee.offer,
             .description = fee.description,
             .price = fee.amount,
             .list_price = fee.amount,
             .quantity = 1,
             .began_at = fee.from,
             .ended_at = fee.from},
            fee.amount));
  return event;
}

template <class Data>
Result<> Till::enter_credit(const Data& given, protocol::EarningKind kind) {
  const EventId event = TRY(chain_.append(given));
  transfers_.push_back(TRY(record_sale(tx_, org_,
                                       {.id = event,
                                        .kind = kind,
                                        .lease = given.lease,
                                        .gpu_eighths = given.gpu_eighths,
                                        .price_per_gpu_hour = given.price_per_gpu_hour,
                                        .from = given.from,
                                        .to = given.to,
                                        .gross = -given.amount})));
  return enter({.event = event,
                .org = org_,
                .item = Item::service_credit,
                .project = given.project,
                .lease = given.lease,
                .offer = given.offer,
                .description = planning::description_of(given),
                .price = -given.amount,
                .list_price = -given.amount,
                .quantity = 1,
                .began_at = given.from,
                .ended_at = given.to},
               -given.amount);
}

Result<> Till::give_back(const protocol::OutageCredited& credit) {
  return enter_credit(credit, protocol::EarningKind::service_credit);
}
Result<> Till::give_back(const protocol::UsageReversed& reversal) {
  return enter_credit(reversal, protocol::EarningKind::reversal);
}

Result<> Till::enter(const Charge& charge, Money amount) {
  transfers_.push_back({charge.event.text(), org_,
                        charge.item == Item::fee ? ledger::Cause::fee : ledger::Cause::usage,
                        ledger::Account::unbilled, ledger::Account::revenue, amount});
  *TRY(total(spent_in(charge.project, Month::of(charge.began_at)))) += amount;
  if (charge.offer) *TRY(total(spent_on(*charge.offer))) += amount;
  return tx_.insert(charge);
}

Result<Money*> Till::total(const std::string& name) {
  const auto [entry, is_new] = totals_.try_emplace(name);
  if (is_new) entry->second = TRY(tally(tx_, org_, name));
  return &entry->second;
}

Result<> Till::close() {
  for (const auto& [name, total] : std::exchange(totals_, {})) {
    TRY(
        tx_.execute("INSERT INTO tallies (org, name, total) VALUES (?, ?, ?) "
                    "ON CONFLICT (org, name) DO UPDATE SET total = excluded.total",
                    org_, name, total));
  }
  return ledger::post(tx_, std::exchange(transfers_, {}));
}

Result<EventId> charge_fee(Tx& tx, const OrgId& org, const protocol::FeeCharged& fee) {
  TRY(identity::lock(tx, org));
  Till till(tx, org);
  EventId event = TRY(till.charge(fee));
  TRY(till.close());
  return event;
}

}  // namespace sublet::control::metering
