#include "cli/outlook.hpp"

#include "cli/printing.hpp"

namespace sublet::cli {
namespace {

constexpr int64_t kBarWidth = 12;

// Left of the axis for a loss, and right of it for a gain.
std::string bar_of(Money amount, Money largest) {
  const int64_t length =
      largest == Money()
          ? 0
          : ((std::max(amount, -amount).millionths_of(largest) * kBarWidth) + Percent::kWhole - 1) /
                Percent::kWhole;
  const int64_t left = amount < Money() ? length : 0;
  return std::string(kBarWidth - left, ' ') + std::string(left, '-') + "|" +
         std::string(length - left, '+');
}

template <class T>
Money largest_of(const std::vector<T>& all, Money T::* amount) {
  Money largest;
  for (const T& each : all) largest = std::max({largest, each.*amount, -(each.*amount)});
  return largest;
}

void print_margins(const protocol::Outlook& outlook) {
  std::vector<Row> rows{{"OCCUPANCY", "GPU-HOURS", "COST EACH", "REVENUE", "PROFIT", "MARGIN"}};
  const Money largest = largest_of(outlook.margins, &protocol::Margin::profit);
  for (const protocol::Margin& each : outlook.margins) {
    rows.push_back({percent_text(each.occupancy), std::to_string(each.billable_gpu_hours),
                    each.cost_per_gpu_hour ? each.cost_per_gpu_hour->text(4) : "",
                    each.revenue.text(), each.profit.text(),
                    each.margin ? percent_text(*each.margin) : "", bar_of(each.profit, largest)});
  }
  print_rows(rows);
}

void print_cash(const protocol::Outlook& outlook) {
  print_line(fmt::format("In a weak first year, cash is lowest at {}.", *outlook.lowest_cash));
  std::vector<Row> rows{{"MONTH", "OCCUPANCY", "PRICE", "RECEIVED", "PAID", "CASH"}};
  const Money largest = largest_of(outlook.cash, &protocol::CashMonth::cash);
  for (const protocol::CashMonth& each : outlook.cash) {
    const bool start = each.month == 0;
    rows.push_back({start ? "Start" : std::to_string(each.month),
                    start ? "" : percent_text(each.occupancy),
                    start ? "" : each.price_per_gpu_hour.text(4), each.received.text(),
                    each.paid.text(), each.cash.text(), bar_of(each.cash, largest)});
  }
  print_rows(rows);
}

}  // namespace

std::string percent_text(Percent share) {
  return Money::of(share.millionths, 4).rounded(1).text(0) + "%";
}

void print_outlook(const protocol::CapacityPlan& plan, const protocol::Outlook& outlook) {
  std::vector<Row> rows{
      {"Installed GPU-hours", std::to_string(outlook.installed_gpu_hours),
       fmt::format("{} GPUs × {} hours", plan.gpus, plan.hours)},
      {"Billable GPU-hours", std::to_string(outlook.billable_gpu_hours),
       fmt::format("× {} healthy × {} occupied × {} billable", percent_text(plan.health),
                   percent_text(plan.occupancy), percent_text(plan.billable))}};
  if (!plan.costs.empty()) rows.push_back({"Fixed costs", outlook.fixed_cost.text(), "a month"});
  for (const auto& [category, amount] : outlook.fixed_costs)
    rows.push_back({"  " + category, amount.text()});
  if (outlook.cost_per_gpu_hour)
    rows.push_back({"Cost per billable GPU-hour", outlook.cost_per_gpu_hour->text(4),
                    fmt::format("with {} of variable cost", outlook.variable_cost)});
  if (const auto& planned = outlook.planned) {
    rows.push_back({"Profit", planned->profit.text(),
                    fmt::format("a month, at {} a GPU-hour", *plan.price_per_gpu_hour)});
    if (planned->margin) rows.push_back({"Margin", percent_text(*planned->margin)});
    const auto& even = outlook.break_even_occupancy;
    rows.push_back({"Break-even occupancy", even ? percent_text(*even) : "none",
                    !even || *even > Percent::all() ? "it cannot break even at this price" : ""});
  }
  print_rows(rows);
  if (!outlook.planned) return;
  print_line("");
  print_margins(outlook);
  print_line("");
  print_cash(outlook);
}

}  // namespace sublet::cli
