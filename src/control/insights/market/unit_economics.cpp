#include <bit>

#include "control/contracts/costs.hpp"
#include "control/insights/market/pages.hpp"

namespace sublet::control::insights::market {
namespace {

// Each month's is spread evenly over it.
Result<Money> spent_on_acquisition(const History& history) {
  Money sum;
  for (const auto& [month, amount] : TRY(history.tx->all<protocol::AcquisitionSpend>(""))) {
    const Duration overlap =
        std::min(month.ends(), history.to()) - std::max(month.begins(), history.from());
    if (overlap > 0s)
      sum += amount.scaled(overlap.count(), (month.ends() - month.begins()).count());
  }
  return sum;
}

}  // namespace

Result<> add_unit_economics(protocol::Analytics& page, History& history, int currency_decimals) {
  using enum FigureUnit;
  TRY(history.add_trade());
  TRY(history.add_own_costs(currency_decimals));
  break_down(
      page, history,
      {"gross_value", "supplier_earnings", "fleet_cost", "gross_margin", "margin_per_gpu_hour"},
      {"margin_per_gpu_hour"});

  const Totals whole = history.whole();
  const int64_t margin = whole.gross - whole.earned - whole.own_cost;
  const std::vector<Activity> customers = TRY(history.customers());
  int64_t won = 0, active_weeks = 0;
  for (const Activity& customer : customers) {
    won += customer.first_week >= history.first_week ? 1 : 0;
    active_weeks += std::popcount(static_cast<uint64_t>(customer.weeks));
  }
  // The spend is not kept by GPU or region.
  const bool is_narrowed = history.query.gpu_model || history.query.tier || history.query.region;
  const int64_t spent = TRY(spent_on_acquisition(history)).count(6);
  const Value cost = spent > 0 && !is_narrowed ? money_per(spent, won) : std::nullopt;
  const Value weekly = money_per(margin, active_weeks, 6);
  const Churn churn = churn_of(customers, history.complete_weeks());
  const Value lifetime = weekly && churn.lost > 0
                             ? Value({weekly->value.scaled(churn.weeks, churn.lost, 2)})
                             : std::nullopt;
  add_figure(page, "acquisition_cost", "Acquisition cost", money, cost);
  add_figure(page, "lifetime_value", "Lifetime value", money, lifetime);
  add_figure(
      page, "payback", "Payback", weeks,
      cost && weekly ? ratio_of(cost->value.count(6), weekly->value.count(6), 1) : std::nullopt);

  if (cost && lifetime && lifetime < cost)
    page.findings.push_back(
        fmt::format("A customer costs {} {} to win, and brings a margin of only {} before leaving.",
                    cost->value, page.currency, lifetime->value));
  for (const auto& [name, model] : history.grouped(By::model)) {
    if (const int64_t loss = model.earned + model.own_cost - model.gross; margin > 0 && loss > 0)
      page.findings.push_back(fmt::format("The whole has a margin, but {} lost {} {}.", name,
                                          money_per(loss)->value, page.currency));
  }
  return {};
}

}  // namespace sublet::control::insights::market
