#include "control/insights/market/history.hpp"

#include <charconv>
#include "control/insights/economics.hpp"
#include "planning/economics.hpp"
#include "planning/gpu_models.hpp"
#include "planning/rating.hpp"

namespace sublet::control::insights::market {
namespace {

struct TradeRow {
  int64_t week = 0;
  std::string model;
  std::string region;
  int64_t eighth_seconds = 0;
  int64_t gross = 0;
  int64_t supplied_gross = 0;
  int64_t earned = 0;
};
SUBLET_RECORD(TradeRow, week, model, region, eighth_seconds, gross, supplied_gross, earned)

struct OrderRow {
  int64_t week = 0;
  std::string model;
  std::string region;
  std::optional<std::string> waits;
  std::optional<std::string> prices;
  int64_t unfilled = 0;
  int64_t eighths_asked = 0;
  int64_t eighths_unfilled = 0;
};
SUBLET_RECORD(OrderRow, week, model, region, waits, prices, unfilled, eighths_asked,
              eighths_unfilled)

// One text for each group, since a row for each order would take ten times as long to read.
std::string listed_if_filled(Tx& tx, std::string_view column) {
  return fmt::format(
      "{}(CASE WHEN wait_s >= 0 THEN CAST({} AS TEXT) END, ' ')",
      tx.connection().dialect() == store::Dialect::sqlite ? "group_concat" : "string_agg", column);
}

std::vector<int64_t> numbers_in(const std::optional<std::string>& list) {
  std::vector<int64_t> numbers;
  if (!list) return numbers;
  for (const char *next = list->data(), *end = next + list->size(); next < end; ++next)
    next = std::from_chars(next, end, numbers.emplace_back()).ptr;
  return numbers;
}

bool is_of_tokens(const std::string& model) { return model.starts_with("model "); }

// An order that found nothing may name its GPUs by a part of their name, such as 4090.
const std::string& model_meant(const std::set<std::string>& models, const std::string& asked) {
  const auto fits = [&](const std::string& model) { return planning::is_model(asked, model); };
  return !models.contains(asked) && std::ranges::count_if(models, fits) == 1
             ? *std::ranges::find_if(models, fits)
             : asked;
}

std::string label_of(const Segment& segment, By by) {
  if (by == By::week) return week_label(segment.week);
  if (is_of_tokens(segment.model)) return "Inference tokens";
  return by == By::model ? segment.model : segment.region.empty() ? "Any region" : segment.region;
}

}  // namespace

Totals& Totals::operator+=(const Totals& more) {
  supply += more.supply;
  for (const auto member : {&Totals::eighth_seconds, &Totals::gross, &Totals::gpu_gross,
                            &Totals::supplied_gross, &Totals::earned, &Totals::own_cost,
                            &Totals::unfilled, &Totals::eighths_asked, &Totals::eighths_unfilled})
    this->*member += more.*member;
  waits.insert(waits.end(), more.waits.begin(), more.waits.end());
  prices.insert(prices.end(), more.prices.begin(), more.prices.end());
  return *this;
}

std::string week_label(int64_t week) { return format_date(start_of_week(week)); }

Result<History> History::of(Tx& tx, const protocol::AnalyticsQuery& query) {
  const int weeks = query.weeks.value_or(12);
  if (weeks < 1 || weeks > 53) return invalid("weeks: use 1 to 53");
  if (query.to && *query.to < Time() + 54 * kWeek) return invalid("to: that is too long ago");
  History history{.tx = &tx,
                  .query = query,
                  .last_week = week_of(std::min(query.to.value_or(tx.now()), tx.now()))};
  history.first_week = history.last_week - weeks + 1;
  for (const auto& [segment, time] :
       TRY(capacity::supply_between(tx, history.first_week, history.last_week))) {
    history.models.insert(segment.model);
    history.regions.insert(segment.region);
    if (history.covers(segment.model, segment.region)) history.segments[segment].supply = time;
  }
  return history;
}

bool History::covers(const std::string& model, const std::string& region) const {
  return query.gpu_model.value_or(model) == model && query.region.value_or(region) == region &&
         (!query.tier || (!is_of_tokens(model) && planning::tier_of(model) == query.tier));
}

store::Where History::narrowed() const {
  store::Where where;
  where.given("model = ?", query.gpu_model).given("region = ?", query.region);
  if (!query.tier) return where;
  std::vector<std::string> in_tier;
  std::ranges::copy_if(models, std::back_inserter(in_tier), [&](const std::string& model) {
    return planning::tier_of(model) == query.tier;
  });
  return where.add_any("model", in_tier);
}

Result<> History::add_trade() {
  for (const TradeRow& row : TRY(tx->select<TradeRow>(
           "SELECT week, model, region, SUM(eighth_seconds), SUM(gross), SUM(CASE WHEN supplier = "
           "'' THEN 0 ELSE gross END), SUM(earned) "
           "FROM trade_weeks WHERE week BETWEEN ? AND ? GROUP BY week, model, region",
           first_week, last_week))) {
    if (covers(row.model, row.region))
      segments[{row.week, row.model, row.region}] +=
          {.eighth_seconds = row.eighth_seconds,
           .gross = row.gross,
           .gpu_gross = is_of_tokens(row.model) ? 0 : row.gross,
           .supplied_gross = row.supplied_gross,
           .earned = row.earned};
  }
  return {};
}

Result<> History::add_orders() {
  for (const OrderRow& row : TRY(tx->select<OrderRow>(
           fmt::format("SELECT week, model, region, {}, {}, SUM(CASE WHEN wait_s < 0 THEN 1 ELSE 0 "
                       "END), SUM(eighths * nodes), "
                       "SUM(CASE WHEN wait_s < 0 THEN eighths * nodes ELSE 0 END) FROM asks WHERE "
                       "week BETWEEN ? AND ? GROUP BY week, model, region",
                       listed_if_filled(*tx, "wait_s"), listed_if_filled(*tx, "price_micros")),
           first_week, last_week))) {
    if (const std::string& model = model_meant(models, row.model); covers(model, row.region))
      segments[{row.week, model, row.region}] += {.waits = numbers_in(row.waits),
                                                  .prices = numbers_in(row.prices),
                                                  .unfilled = row.unfilled,
                                                  .eighths_asked = row.eighths_asked,
                                                  .eighths_unfilled = row.eighths_unfilled};
  }
  std::map<std::string, std::vector<int64_t>> prices;
  for (const auto& [segment, totals] : segments)
    std::ranges::copy(totals.prices, std::back_inserter(prices[segment.model]));
  std::map<std::string, int64_t> medians;
  for (auto& [model, all] : prices)
    medians[model] = std::max<int64_t>(percentile(std::move(all), 50).value_or(0), 1);
  for (auto& [segment, totals] : segments) {
    const int64_t median = medians[segment.model];
    for (int64_t& price : totals.prices) price = price * 1'000'000 / median;
  }
  return {};
}

// Today's monthly costs, spread evenly over today's own GPUs, give the cost of each hour of one.
Result<> History::add_own_costs(int currency_decimals) {
  constexpr int64_t kGpuHour = Eighths::kPerGpu * 3'600'000;
  const auto gpus = TRY(tx->value<int64_t>(
      "SELECT COUNT(*) FROM nodes JOIN gpus ON node = id WHERE supplier IS NULL AND removed = 0"));
  if (gpus == 0) return {};
  const protocol::Outlook costs =
      TRY(planning::outlook_of({gpus, planning::kHoursInMonth, Percent::all(), Percent::all(),
                                Percent::all(), std::nullopt, TRY(all_costs(*tx))},
                               currency_decimals));
  for (auto& [segment, totals] : segments)
    totals.own_cost =
        (costs.fixed_cost.scaled(totals.supply.own, gpus * planning::kHoursInMonth * kGpuHour) +
         costs.variable_cost.scaled(totals.supply.own_sold, kGpuHour))
            .count(6);
  return {};
}

Totals History::whole() const {
  Totals all{.length = to() - from()};
  for (const auto& [segment, totals] : segments) all += totals;
  return all;
}

Groups History::grouped(By by) const {
  Groups groups;
  for (int64_t week = first_week; by == By::week && week <= last_week; ++week)
    groups[week_label(week)].length = std::min(to() - start_of_week(week), kWeek);
  for (const auto& [segment, totals] : segments)
    groups.try_emplace(label_of(segment, by), Totals{.length = to() - from()}).first->second +=
        totals;
  return groups;
}

Result<std::vector<Activity>> History::customers() const {
  const store::Where where = narrowed().add("week + 0 <= ?", last_week);
  store::Row values{first_week, first_week, first_week};
  values.insert(values.end(), where.values().begin(), where.values().end());
  return tx->select_with<Activity>(
      fmt::format("SELECT MIN(week), COALESCE(SUM(DISTINCT CASE WHEN week >= ? AND gross > 0 THEN "
                  "CAST(1 AS BIGINT) << CAST(week - ? AS INTEGER) END), 0), "
                  "SUM(CASE WHEN week >= ? THEN gross ELSE 0 END) FROM trade_weeks {} GROUP BY org",
                  where.sql()),
      values);
}

}  // namespace sublet::control::insights::market
