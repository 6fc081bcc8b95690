#include <cmath>

#include <numeric>
#include "control/inference/figures.hpp"
#include "control/insights/market/pages.hpp"

namespace sublet::control::insights::market {
namespace {

struct SupplierWeek {
  std::string supplier;
  int64_t week = 0;
  int64_t earned = 0;
};
SUBLET_RECORD(SupplierWeek, supplier, week, earned)

struct TokenWeeks {
  std::string org;
  std::string model;
  int64_t weeks = 0;
};
SUBLET_RECORD(TokenWeeks, org, model, weeks)

// A point counts only the members for whom that week is complete.
protocol::FigureTable cohort_curves(const char* key, const char* title, const History& history,
                                    std::span<const Activity> parties) {
  std::map<std::string, std::vector<std::pair<int64_t, int64_t>>> cohorts;
  for (const Activity& party : parties) {
    const int64_t start = party.first_week - history.first_week;
    if (start < 0 || start >= history.complete_weeks()) continue;
    auto& curve = cohorts.try_emplace(cohort_of(party), history.complete_weeks()).first->second;
    for (int64_t age = 0; start + age < history.complete_weeks(); ++age) {
      curve[age].first += party.weeks >> (start + age) & 1;
      ++curve[age].second;
    }
  }
  protocol::FigureTable table{key, title, "Weeks since the first", {}, protocol::ChartKind::lines};
  for (const auto& [cohort, curve] : cohorts) {
    table.columns.push_back({cohort, cohort, FigureUnit::percent});
    table.plotted.push_back(cohort);
  }
  for (int64_t age = 0; age < history.complete_weeks(); ++age) {
    protocol::FigureRow row{std::to_string(age)};
    for (const auto& [cohort, curve] : cohorts)
      row.values.push_back(percent_of(curve[age].first, curve[age].second));
    if (std::ranges::any_of(row.values, &Value::has_value)) table.rows.push_back(std::move(row));
  }
  return table;
}

// The standard deviation over the mean, in ten-thousandths, from the first week that earned to the
// last.
std::optional<int64_t> variation_of(std::span<const int64_t> weeks) {
  while (!weeks.empty() && weeks.front() <= 0) weeks = weeks.subspan(1);
  while (!weeks.empty() && weeks.back() <= 0) weeks = weeks.first(weeks.size() - 1);
  if (weeks.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(weeks.size());
  const double mean = static_cast<double>(std::reduce(weeks.begin(), weeks.end())) / count;
  double squares = 0;
  for (const int64_t earned : weeks) squares += std::pow(static_cast<double>(earned) - mean, 2);
  return mean > 0 ? std::optional(std::llround(10'000 * std::sqrt(squares / count) / mean))
                  : std::nullopt;
}

Result<> add_suppliers(protocol::Analytics& page, const History& history) {
  const store::Where where =
      history.narrowed().add("supplier <> '' AND week + 0 <= ?", history.last_week);
  std::vector<Activity> suppliers;
  std::vector<std::vector<int64_t>> earnings;
  std::string last;
  for (const SupplierWeek& row : TRY(history.tx->select_with<SupplierWeek>(
           fmt::format("SELECT supplier, week, SUM(earned) FROM trade_weeks {} GROUP BY supplier, "
                       "week ORDER BY supplier, week",
                       where.sql()),
           where.values()))) {
    if (std::exchange(last, row.supplier) != row.supplier) {
      suppliers.push_back({row.week});
      earnings.emplace_back(history.complete_weeks());
    }
    const int64_t week = row.week - history.first_week;
    if (week >= 0 && row.earned > 0) suppliers.back().weeks |= int64_t{1} << week;
    if (week >= 0 && week < history.complete_weeks()) earnings.back()[week] = row.earned;
  }
  std::vector<int64_t> variations;
  for (const auto& weeks : earnings) {
    if (const auto variation = variation_of(weeks)) variations.push_back(*variation);
  }
  const Churn churn = churn_of(suppliers, history.complete_weeks());
  add_figure(page, "supplier_churn", "Weekly supplier churn", FigureUnit::percent,
             percent_of(churn.lost, churn.weeks));
  add_figure(page, "earnings_variation", "Variation in a supplier's weekly earnings",
             FigureUnit::percent,
             variations.empty() ? std::nullopt : ratio_of(*percentile(variations, 50), 100));
  page.tables.push_back(cohort_curves("supplier_cohorts",
                                      "Suppliers still earning, by the month of their first sale",
                                      history, suppliers));
  return {};
}

Result<> add_latency(protocol::Analytics& page, const History& history) {
  static constexpr std::array<std::pair<int64_t, const char*>, 4> kBands{{{250, "Under 250 ms"},
                                                                          {1000, "250 ms to 1 s"},
                                                                          {4000, "1 to 4 s"},
                                                                          {INT64_MAX, "Over 4 s"}}};
  Tx& tx = *history.tx;
  // For each model and band, its weeks in that band.
  std::map<std::string, std::array<int64_t, kBands.size()>> models;
  for (const inference::ModelWeek& week : TRY(tx.all<inference::ModelWeek>(
           "WHERE week BETWEEN ? AND ?", history.first_week, history.last_week))) {
    const int64_t median = week.first_token.percentiles().p50_ms.value_or(0);
    models["model " + week.model]
          [std::ranges::find_if(kBands, [&](const auto& band) { return median < band.first; }) -
           kBands.begin()] |= int64_t{1} << (week.week - history.first_week);
  }
  struct Customer {
    int64_t weeks = 0;
    std::array<int64_t, kBands.size()> in_band{};
  };
  std::map<std::string, Customer> customers;
  for (const TokenWeeks& use : TRY(tx.select<TokenWeeks>(
           "SELECT org, model, SUM(CAST(1 AS BIGINT) << CAST(week - ? AS INTEGER)) FROM "
           "trade_weeks WHERE region = '' AND week + 0 BETWEEN ? AND ? GROUP BY org, model",
           history.first_week, history.first_week, history.last_week))) {
    Customer& customer = customers[use.org];
    customer.weeks |= use.weeks;
    for (size_t band = 0; band < kBands.size(); ++band)
      customer.in_band[band] |= use.weeks & models[use.model][band];
  }
  protocol::FigureTable table{
      "latency_churn",
      "Churn of token customers, by their model's median time to first token",
      "Time to first token",
      {{"customer_weeks", "Customer-weeks", FigureUnit::count},
       {"churn", "Weekly churn", FigureUnit::percent}},
      protocol::ChartKind::bars,
      {"churn"}};
  for (size_t band = 0; band < kBands.size(); ++band) {
    Churn churn;
    for (const auto& [org, customer] : customers)
      churn.add(customer.in_band[band], customer.weeks, history.complete_weeks());
    if (churn.weeks > 0)
      table.rows.push_back(
          {kBands[band].second, {count_of(churn.weeks), percent_of(churn.lost, churn.weeks)}});
  }
  if (table.rows.size() > 1) {
    const protocol::FigureRow &fast = table.rows.front(), &slow = table.rows.back();
    if (slow.values[1]->value > fast.values[1]->value.scaled(3, 2))
      page.findings.push_back(fmt::format(
          "Token customers leave more often after a slow week: {}% at {}, against {}% at {}.",
          *slow.values[1], text::lower(slow.label), *fast.values[1], text::lower(fast.label)));
  }
  page.tables.push_back(std::move(table));
  return {};
}

}  // namespace

Result<> add_retention(protocol::Analytics& page, const History& history) {
  const std::vector<Activity> customers = TRY(history.customers());
  const Churn churn = churn_of(customers, history.complete_weeks());
  add_figure(page, "customer_churn", "Weekly customer churn", FigureUnit::percent,
             percent_of(churn.lost, churn.weeks));
  page.tables.push_back(cohort_curves(
      "customer_cohorts", "Customers still paying, by the month of their first purchase", history,
      customers));
  TRY(add_suppliers(page, history));
  return add_latency(page, history);
}

}  // namespace sublet::control::insights::market
