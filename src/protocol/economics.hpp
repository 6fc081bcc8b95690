// What a fleet costs and earns, on the wire.
#pragma once

#include <map>

#include "base/decimal.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(CostCategory, capital, facility, network, storage, software, staff, support, finance,
            variable)

struct Cost {
  bool operator==(const Cost&) const = default;

  std::string name;
  CostCategory category{};
  Money amount;
  std::optional<int64_t> life_months;
  std::optional<Percent> residual;

  static constexpr Note kNotes[] = {
      {"amount",
       "For a month; but for `capital` the price paid, and for `variable` a billable GPU-hour."},
      {"life_months", "For `capital`: 48 unless given."},
      {"residual", "For `capital`: the part of its price that it is still worth at the end."}};
};
SUBLET_RECORD(Cost, name, category, amount, life_months, residual)

struct Costs {
  std::vector<Cost> costs;
};
SUBLET_RECORD(Costs, costs)

struct WeakYear {
  std::optional<Percent> first_occupancy;
  std::optional<Percent> last_occupancy;
  std::optional<Percent> price_fall;
  std::optional<Money> opening_cash;
  bool capital_is_financed = false;

  static constexpr Note kNotes[] = {
      {"first_occupancy", "In the first month: a quarter of the plan's unless given."},
      {"last_occupancy", "In the twelfth: three quarters of the plan's unless given."},
      {"price_fall", "By the twelfth month: 20% unless given."},
      {"capital_is_financed", "Pays for capital month by month, and not at the start."}};
};
SUBLET_RECORD(WeakYear, first_occupancy, last_occupancy, price_fall, opening_cash,
              capital_is_financed)

struct CapacityPlan {
  int64_t gpus = 0;
  int64_t hours = 0;
  Percent health;
  Percent occupancy;
  Percent billable;
  std::optional<Money> price_per_gpu_hour;
  std::vector<Cost> costs;
  std::optional<WeakYear> weak_year;

  static constexpr Note kNotes[] = {
      {"hours", "With costs or a price, those of one month: 672 to 744."}};
};
SUBLET_RECORD(CapacityPlan, gpus, hours, health, occupancy, billable, price_per_gpu_hour, costs,
              weak_year)

struct Margin {
  Percent occupancy;
  int64_t billable_gpu_hours = 0;
  std::optional<Money> cost_per_gpu_hour;
  Money revenue;
  Money cost;
  Money profit;
  std::optional<Percent> margin;
};
SUBLET_RECORD(Margin, occupancy, billable_gpu_hours, cost_per_gpu_hour, revenue, cost, profit,
              margin)

struct CashMonth {
  int month = 0;
  Percent occupancy;
  Money price_per_gpu_hour;
  Money received;
  Money paid;
  Money cash;

  static constexpr Note kNotes[] = {{"month", "0 is the purchase."},
                                    {"cash", "At the month's end."}};
};
SUBLET_RECORD(CashMonth, month, occupancy, price_per_gpu_hour, received, paid, cash)

struct Outlook {
  int64_t installed_gpu_hours = 0;
  int64_t billable_gpu_hours = 0;
  std::map<std::string, Money> fixed_costs;
  Money fixed_cost;
  Money variable_cost;
  std::optional<Money> cost_per_gpu_hour;
  std::optional<Margin> planned;
  std::optional<Percent> break_even_occupancy;
  std::vector<Margin> margins;
  std::vector<CashMonth> cash;
  std::optional<Money> lowest_cash;

  static constexpr Note kNotes[] = {
      {"fixed_costs", "For a month, by category. `capital` is its recovery."},
      {"variable_cost", "For a billable GPU-hour."},
      {"cost_per_gpu_hour", "Null with no costs, or no billable hours."},
      {"planned", "At the plan's occupancy. This and all that follows need a price."},
      {"break_even_occupancy", "It may be over 100. Null if no hour earns more than it costs."},
      {"margins", "At each tenth of occupancy."},
      {"cash", "Through a weak first year."}};
};
SUBLET_RECORD(Outlook, installed_gpu_hours, billable_gpu_hours, fixed_costs, fixed_cost,
              variable_cost, cost_per_gpu_hour, planned, break_even_occupancy, margins, cash,
              lowest_cash)

struct EconomicsQuery {
  std::optional<Time> from;
  std::optional<Time> to;

  static constexpr Note kNotes[] = {{"from", "30 days before `to` unless given."},
                                    {"to", "Not included. Now unless given."}};
};
SUBLET_RECORD(EconomicsQuery, from, to)

struct Economics {
  Time from;
  Time to;
  Decimal delivered_gpu_hours;
  Decimal paid_gpu_hours;
  Money gpu_revenue;
  Money other_revenue;
  CapacityPlan plan;
  Outlook outlook;

  static constexpr Note kNotes[] = {
      {"plan", "Today's fleet for 730 hours, at the period's measured rates and the saved costs."},
      {"other_revenue", "From meters and fees. The plan leaves it out."}};
};
SUBLET_RECORD(Economics, from, to, delivered_gpu_hours, paid_gpu_hours, gpu_revenue, other_revenue,
              plan, outlook)

}  // namespace sublet::protocol
