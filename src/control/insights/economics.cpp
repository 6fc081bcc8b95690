#include "control/insights/economics.hpp"

#include "control/contracts/costs.hpp"
#include "control/fleet/deliveries.hpp"
#include "control/insights/capacity_accounts.hpp"
#include "control/metering/usage.hpp"
#include "planning/economics.hpp"
#include "planning/rating.hpp"

namespace sublet::control::insights {
namespace {

using protocol::CapacityUse;

// In millionths of a GPU-hour.
int64_t hours_where(const protocol::CapacityFigures& figures, bool (*counts)(CapacityUse)) {
  int64_t sum = 0;
  for (size_t index = 0; const std::string_view name : shape_of<CapacityUse>().choices) {
    const auto hours = figures.uses.find(std::string(name));
    if (counts(static_cast<CapacityUse>(index++)) && hours != figures.uses.end())
      sum += hours->second.value.count(6);
  }
  return sum;
}

bool is_customers(CapacityUse use) {
  return is_reserved(use) && is_healthy(use) && use != CapacityUse::internal &&
         use != CapacityUse::maintenance;
}

}  // namespace

Result<std::vector<protocol::Cost>> all_costs(Tx& tx) {
  std::vector<protocol::Cost> costs = TRY(contracts::costs(tx));
  std::map<int64_t, Money> by_life;
  for (const auto& entry : TRY(tx.all<protocol::InventoryEntry>(
           "WHERE purchase_price IS NOT NULL AND delivered_at <= ?", tx.now())))
    by_life[entry.life_months] += *entry.purchase_price;
  for (const auto& [months, price] : by_life)
    costs.push_back({fmt::format("Servers in the inventory, over {} months", months),
                     protocol::CostCategory::capital, price, months});
  return costs;
}

Result<protocol::Economics> economics(Tx& tx, const BillingPolicy& policy,
                                      const protocol::EconomicsQuery& query) {
  const protocol::CapacityGroup fleet =
      TRY(capacity_accounts(tx, {query.from, query.to})).groups.front();
  const protocol::CapacityFigures& whole = fleet.whole;
  const int64_t delivered = hours_where(whole, [](CapacityUse) { return true; }),
                healthy = hours_where(whole, &protocol::is_healthy);
  const int64_t occupied = hours_where(whole, &is_customers),
                paid = hours_where(whole, &protocol::is_paid);
  protocol::Economics measured{
      whole.from, whole.to, {Money::of(delivered, 6)}, {Money::of(paid, 6)}};

  // The price is by the hours that were billed, which trail the clock by a report.
  int64_t billed = 0;
  const auto [from, to] = TRY(metering::period_of({whole.from, query.to}, tx.now()));
  for (const OrgId& org : TRY(tx.select<OrgId>("SELECT id FROM organisations"))) {
    for (const protocol::InvoiceLine& line : TRY(metering::daily_charges(tx, {org}, from, to))) {
      if (ListingId::parse(line.offer.value_or(""))) continue;
      const bool is_gpu = line.item == protocol::Item::gpu;
      (is_gpu ? measured.gpu_revenue : measured.other_revenue) += line.amount;
      billed += is_gpu && line.unit_price > Money() ? line.quantity : 0;
    }
  }
  measured.plan = {.gpus = fleet.now.delivered.gpus.value.count(0),
                   .hours = planning::kHoursInMonth,
                   .health = Percent::between(healthy, delivered),
                   .occupancy = Percent::between(occupied, healthy),
                   .billable = Percent::between(paid, occupied),
                   .costs = TRY(all_costs(tx))};
  if (billed > 0)
    measured.plan.price_per_gpu_hour =
        measured.gpu_revenue.scaled(planning::unit_of(protocol::Item::gpu).base_units, billed, 4);
  measured.outlook = TRY(planning::outlook_of(measured.plan, policy.currency_decimals));
  return measured;
}

}  // namespace sublet::control::insights
