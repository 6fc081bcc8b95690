#include "planning/economics.hpp"

#include "base/ids.hpp"
#include "planning/rating.hpp"

namespace sublet::planning {
namespace {

using protocol::CapacityPlan;
using protocol::Cost;
using protocol::CostCategory;
using protocol::Margin;

constexpr int kUnitCostDecimals = 4;

Result<> check(const CapacityPlan& plan) {
  if (plan.gpus < 0 || plan.gpus > 1'000'000) return invalid("gpus: use 0 to 1000000");
  if (plan.hours < 1 || plan.hours > 87'840)
    return invalid("hours: use 1 to 87840, which is ten years");
  if ((plan.price_per_gpu_hour || !plan.costs.empty()) && (plan.hours < 672 || plan.hours > 744))
    return invalid(
        "hours: costs and cash are by the month, so with them use one month's hours, 672 to 744");
  const protocol::WeakYear year = plan.weak_year.value_or(protocol::WeakYear());
  for (const auto& [name, share] :
       std::initializer_list<std::pair<std::string_view, std::optional<Percent>>>{
           {"health", plan.health},
           {"occupancy", plan.occupancy},
           {"billable", plan.billable},
           {"weak_year.first_occupancy", year.first_occupancy},
           {"weak_year.last_occupancy", year.last_occupancy},
           {"weak_year.price_fall", year.price_fall}}) {
    if (share) TRY(about(name, check_share(*share)));
  }
  if (const Money price = plan.price_per_gpu_hour.value_or(Money());
      price < Money() || price > highest_price())
    return invalid("price_per_gpu_hour: a price is from 0 to {}", highest_price());
  TRY(about("weak_year.opening_cash", check_cost_amount(year.opening_cash.value_or(Money()))));
  if (std::ssize(plan.costs) > 2 * kMostCosts)
    return invalid("costs: there can be {}", 2 * kMostCosts);
  for (const Cost& cost : plan.costs)
    TRY(about("cost " + cost.name.substr(0, 200), planning::check(cost)));
  return {};
}

class Model {
 public:
  Model(const CapacityPlan& plan, int decimals) : plan_(plan), decimals_(decimals) {
    for (const Cost& cost : plan.costs) {
      if (cost.category == CostCategory::variable) {
        variable_ += cost.amount;
        continue;
      }
      const bool is_capital = cost.category == CostCategory::capital;
      const Money monthly = is_capital ? cost.residual.value_or(Percent())
                                             .rest()
                                             .of(cost.amount)
                                             .scaled(1, cost.life_months.value_or(kUsualLifeMonths))
                                       : cost.amount;
      by_category_[std::string(name_of(cost.category))] += monthly;
      fixed_ += monthly;
      purchase_ += is_capital ? cost.amount : Money();
      recovery_ += is_capital ? monthly : Money();
    }
  }

  protocol::Outlook outlook() const {
    const Margin planned = margin_at(plan_.occupancy, plan_.price_per_gpu_hour.value_or(Money()));
    protocol::Outlook outlook{.installed_gpu_hours = plan_.gpus * plan_.hours,
                              .billable_gpu_hours = planned.billable_gpu_hours,
                              .fixed_cost = fixed_.rounded(decimals_),
                              .variable_cost = variable_};
    for (const auto& [category, amount] : by_category_)
      outlook.fixed_costs[category] = amount.rounded(decimals_);
    if (!plan_.costs.empty()) outlook.cost_per_gpu_hour = planned.cost_per_gpu_hour;
    if (!plan_.price_per_gpu_hour) return outlook;

    const Money price = *plan_.price_per_gpu_hour;
    outlook.planned = planned;
    if (const Money when_full = (price - variable_).scaled(millihours_at(Percent::all()), 1000);
        when_full > Money())
      outlook.break_even_occupancy = {fixed_.millionths_of(when_full)};
    for (int tenth = 1; tenth <= 10; ++tenth)
      outlook.margins.push_back(margin_at({Percent::kWhole / 10 * tenth}, price));
    outlook.cash = weak_year(price);
    outlook.lowest_cash = std::ranges::min(outlook.cash, {}, &protocol::CashMonth::cash).cash;
    return outlook;
  }

 private:
  Money hours_at(Percent occupancy) const {
    return plan_.billable.of(occupancy.of(plan_.health.of(Money::of(plan_.gpus * plan_.hours))));
  }
  int64_t millihours_at(Percent occupancy) const { return hours_at(occupancy).count(3); }

  Margin margin_at(Percent occupancy, Money price) const {
    const int64_t millihours = millihours_at(occupancy);
    Margin margin{.occupancy = occupancy,
                  .billable_gpu_hours = hours_at(occupancy).count(0),
                  .revenue = price.scaled(millihours, 1000, decimals_),
                  .cost = (fixed_ + variable_.scaled(millihours, 1000)).rounded(decimals_)};
    margin.profit = margin.revenue - margin.cost;
    if (millihours > 0)
      margin.cost_per_gpu_hour =
          (fixed_.scaled(1000, millihours) + variable_).rounded(kUnitCostDecimals);
    if (margin.revenue > Money())
      margin.margin = {Percent::kWhole - margin.cost.millionths_of(margin.revenue)};
    return margin;
  }

  // Occupancy and price move in straight lines from the first month to the twelfth.
  std::vector<protocol::CashMonth> weak_year(Money price) const {
    const protocol::WeakYear year = plan_.weak_year.value_or(protocol::WeakYear());
    const int64_t first =
        year.first_occupancy.value_or(Percent{plan_.occupancy.millionths / 4}).millionths;
    const int64_t last =
        year.last_occupancy.value_or(Percent{plan_.occupancy.millionths * 3 / 4}).millionths;
    const int64_t fall = year.price_fall.value_or(Percent{200'000}).millionths;
    const Money down = year.capital_is_financed ? Money() : purchase_;
    std::vector<protocol::CashMonth> months{
        {0, {}, price, {}, down, year.opening_cash.value_or(Money()) - down}};
    for (int step = 0; step < 12; ++step) {
      const Percent occupancy{first + ((last - first) * step / 11)};
      const Money asked = Percent{fall * step / 11}.rest().of(price, kUnitCostDecimals);
      const Margin month = margin_at(occupancy, asked);
      const Money paid =
          (month.cost - (year.capital_is_financed ? Money() : recovery_)).rounded(decimals_);
      months.push_back({step + 1, occupancy, asked, month.revenue, paid,
                        months.back().cash + month.revenue - paid});
    }
    return months;
  }

  const CapacityPlan& plan_;
  int decimals_;
  std::map<std::string, Money> by_category_;
  Money fixed_, variable_, purchase_, recovery_;
};

}  // namespace

Result<> check_cost_amount(Money amount) {
  if (amount >= Money() && amount <= highest_charge()) return {};
  return invalid("use 0 to {}", highest_charge().text(0));
}

Result<> check_life(int64_t months) {
  return months >= 1 && months <= 600 ? Result<>() : invalid("use 1 to 600");
}

Result<> check(const Cost& cost) {
  TRY(about("name", check_label(cost.name)));
  TRY(about("amount", check_cost_amount(cost.amount)));
  if (cost.category == CostCategory::variable && cost.amount > highest_price())
    return invalid("amount: a variable cost is for one GPU-hour, and at most {}",
                   highest_price().text(0));
  if (cost.category != CostCategory::capital && (cost.life_months || cost.residual))
    return invalid("{}: only capital has one", cost.life_months ? "life_months" : "residual");
  TRY(about("life_months", check_life(cost.life_months.value_or(1))));
  return about("residual", check_share(cost.residual.value_or(Percent())));
}

Result<protocol::Outlook> outlook_of(const CapacityPlan& plan, int currency_decimals) {
  TRY(check(plan));
  return Model(plan, currency_decimals).outlook();
}

}  // namespace sublet::planning
