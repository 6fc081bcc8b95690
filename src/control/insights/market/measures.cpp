#include "control/insights/market/measures.hpp"

namespace sublet::control::insights::market {
namespace {

constexpr int64_t kEighthSeconds = Eighths::kPerGpu * 3600;  // In a GPU-hour.

Value per_gpu_hour(int64_t micros, const Totals& all) {
  if (all.eighth_seconds <= 0) return std::nullopt;
  return Decimal{Money::of(micros, 6).scaled(kEighthSeconds, all.eighth_seconds, 4)};
}

Value wait_at(const Totals& all, int64_t percent) {
  const auto wait = percentile(all.waits, percent, all.unfilled);
  return wait ? count_of(*wait) : std::nullopt;
}

Value spread_of(const Totals& all) {
  if (all.prices.empty()) return std::nullopt;
  return percent_of(*percentile(all.prices, 90) - *percentile(all.prices, 10),
                    *percentile(all.prices, 50));
}

std::vector<Metric> all_metrics() {
  using enum FigureUnit;
  using All = const Totals&;
  return {
      {{"gpu_hours", "GPU-hours billed", gpu_hours},
       [](All all) { return ratio_of(all.eighth_seconds, kEighthSeconds); }},
      {{"gross_value", "Gross value", money}, [](All all) { return money_per(all.gross); }},
      {{"fees", "Fees", money}, [](All all) { return money_per(all.supplied_gross - all.earned); }},
      {{"take_rate", "Take rate", percent},
       [](All all) { return percent_of(all.supplied_gross - all.earned, all.supplied_gross); }},
      {{"average_price", "Average price", money},
       [](All all) { return per_gpu_hour(all.gpu_gross, all); }},
      {{"utilisation", "Utilisation", percent},
       [](All all) { return percent_of(all.supply.sold, all.supply.offered); }},
      {{"orders", "Orders", count},
       [](All all) { return count_of(std::ssize(all.waits) + all.unfilled); }},
      {{"median_fulfilment", "Median time to fulfil", seconds},
       [](All all) { return wait_at(all, 50); }},
      {{"p95_fulfilment", "95th percentile", seconds}, [](All all) { return wait_at(all, 95); }},
      {{"price_spread", "Price spread", percent}, &spread_of},
      {{"unfilled_orders", "Unfilled orders", count},
       [](All all) { return count_of(all.unfilled); }},
      {{"unmet_gpus", "GPUs asked for in vain", count},
       [](All all) { return ratio_of(all.eighths_unfilled, Eighths::kPerGpu); }},
      {{"idle_gpus", "Idle GPUs, on average", count},
       [](All all) {
         return ratio_of(all.supply.offered - all.supply.sold,
                         Eighths::kPerGpu * all.length.count());
       }},
      {{"supplier_earnings", "Owed to third parties", money},
       [](All all) { return money_per(all.earned); }},
      {{"fleet_cost", "Cost of the own fleet", money},
       [](All all) { return money_per(all.own_cost); }},
      {{"gross_margin", "Gross margin", money},
       [](All all) { return money_per(all.gross - all.earned - all.own_cost); }},
      {{"margin_per_gpu_hour", "Margin per GPU-hour", money},
       [](All all) { return per_gpu_hour(all.gpu_gross - all.earned - all.own_cost, all); }}};
}

}  // namespace

Value ratio_of(int64_t part, int64_t whole, int decimals) {
  return whole > 0 ? Value(Decimal::ratio(part, whole, decimals)) : std::nullopt;
}

Value percent_of(int64_t part, int64_t whole) {
  return whole > 0 ? Value({Money::of(100).scaled(part, whole, 2)}) : std::nullopt;
}

Value money_per(int64_t micros, int64_t whole, int decimals) {
  return whole > 0 ? Value({Money::of(micros, 6).scaled(1, whole, decimals)}) : std::nullopt;
}

const Metric& metric(std::string_view key) {
  static const std::vector<Metric> all = all_metrics();
  const auto found =
      std::ranges::find_if(all, [&](const Metric& each) { return each.measure.key == key; });
  require(found != all.end(), "a known metric");
  return *found;
}

void break_down(protocol::Analytics& page, const History& history,
                std::initializer_list<std::string_view> keys,
                const std::vector<std::string>& plotted) {
  const Totals whole = history.whole();
  for (const std::string_view key : keys)
    page.figures.push_back({metric(key).measure, metric(key).of(whole)});
  for (const auto& [by, name, heading] : {std::tuple{By::week, "week", "Week"},
                                          {By::model, "model", "GPU model"},
                                          {By::region, "region", "Region"}}) {
    protocol::FigureTable table{
        fmt::format("by_{}", name),
        fmt::format("By {}", by == By::model ? heading : name),
        heading,
        {},
        by == By::week ? protocol::ChartKind::lines : protocol::ChartKind::bars,
        plotted};
    for (const std::string_view key : keys) table.columns.push_back(metric(key).measure);
    for (const auto& [label, totals] : history.grouped(by)) {
      protocol::FigureRow& row = table.rows.emplace_back(label);
      for (const std::string_view key : keys) row.values.push_back(metric(key).of(totals));
    }
    page.tables.push_back(std::move(table));
  }
}

void add_figure(protocol::Analytics& page, std::string key, std::string label, FigureUnit unit,
                Value value) {
  page.figures.push_back({{std::move(key), std::move(label), unit}, value});
}

void Churn::add(int64_t active, int64_t activity, int64_t complete_weeks) {
  for (int64_t week = 0; week + 4 < complete_weeks; ++week) {
    if ((active >> week & 1) == 0) continue;
    ++weeks;
    lost += (activity >> (week + 1) & 15) == 0 ? 1 : 0;
  }
}

Churn churn_of(std::span<const Activity> parties, int64_t complete_weeks) {
  Churn churn;
  for (const Activity& party : parties) churn.add(party.weeks, party.weeks, complete_weeks);
  return churn;
}

}  // namespace sublet::control::insights::market
