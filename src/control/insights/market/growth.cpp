#include "control/insights/market/pages.hpp"

namespace sublet::control::insights::market {
namespace {

struct Newcomer {
  Time signed_up_at;
  std::optional<Time> first_at;  // Its first whole GPU-hour, or a supplier's first sale.
  std::optional<std::string> model;
  std::optional<std::string> region;
};
SUBLET_RECORD(Newcomer, signed_up_at, first_at, model, region)

struct Funnel {
  void add(const Newcomer& newcomer, bool counts, Time now) {
    const bool converted = newcomer.first_at && counts;
    const bool was_soon = converted && *newcomer.first_at - newcomer.signed_up_at <= kWeek;
    ++sign_ups;
    conversions += converted ? 1 : 0;
    activations += was_soon ? 1 : 0;
    decided += was_soon || now - newcomer.signed_up_at >= kWeek ? 1 : 0;
  }
  Value conversion() const { return percent_of(conversions, sign_ups); }
  Value activation() const { return percent_of(activations, decided); }

  int64_t sign_ups = 0, conversions = 0, activations = 0;
  int64_t decided = 0;  // It has activated, or has had its week.
};

struct Intake {
  std::vector<Value> values() const {
    return {count_of(customers.sign_ups), count_of(suppliers.sign_ups), customers.conversion(),
            customers.activation(), suppliers.activation()};
  }

  Funnel customers, suppliers;
};

protocol::FigureTable first_hours_table(const char* key, const char* heading,
                                        const std::map<std::string, int64_t>& counts) {
  protocol::FigureTable table{
      key,
      fmt::format("First GPU-hours, by {}", heading[0] == 'G' ? heading : "region"),
      heading,
      {{"first_hours", "Customers", FigureUnit::count}},
      protocol::ChartKind::bars,
      {"first_hours"}};
  for (const auto& [label, count] : counts) table.rows.push_back({label, {count_of(count)}});
  return table;
}

}  // namespace

Result<> add_growth(protocol::Analytics& page, const History& history) {
  Tx& tx = *history.tx;
  const Time from = history.from(), to = start_of_week(history.last_week + 1);
  Intake whole;
  std::vector<Intake> by_week(history.weeks());
  std::map<std::string, int64_t> by_model, by_region;
  for (const Newcomer& each : TRY(tx.select<Newcomer>(
           "SELECT created_at, at, model, region FROM organisations LEFT JOIN first_hours ON org = "
           "id AND eighth_seconds >= 28800 "
           "WHERE created_at >= ? AND created_at < ? AND id NOT IN (SELECT org FROM suppliers "
           "UNION SELECT org FROM sources UNION SELECT org FROM inference_house)",
           from, to))) {
    const bool counts = each.first_at && history.covers(*each.model, *each.region);
    for (Intake* intake : {&whole, &by_week[week_of(each.signed_up_at) - history.first_week]})
      intake->customers.add(each, counts, tx.now());
    if (!counts) continue;
    ++by_model[*each.model];
    ++by_region[*each.region];
  }
  for (const Newcomer& each : TRY(tx.select<Newcomer>(
           "SELECT created_at, (SELECT earned_at FROM earnings WHERE earnings.org = suppliers.org "
           "AND is_own = 0 ORDER BY id LIMIT 1), NULL, NULL "
           "FROM suppliers WHERE created_at >= ? AND created_at < ?",
           from, to))) {
    for (Intake* intake : {&whole, &by_week[week_of(each.signed_up_at) - history.first_week]})
      intake->suppliers.add(each, true, tx.now());
  }

  using enum FigureUnit;
  protocol::FigureTable table{
      "by_week",
      "By week of sign-up",
      "Week",
      {{"customer_sign_ups", "Customer sign-ups", count},
       {"supplier_sign_ups", "Supplier sign-ups", count},
       {"conversion", "Reached a first GPU-hour", percent},
       {"activation", "Did so within a week", percent},
       {"supplier_activation", "Suppliers that sold within a week", percent}},
      protocol::ChartKind::lines,
      {"customer_sign_ups", "supplier_sign_ups"}};
  for (int64_t week = history.first_week; const Intake& intake : by_week)
    table.rows.push_back({week_label(week++), intake.values()});
  for (size_t column = 0; const Value& value : whole.values())
    page.figures.push_back({table.columns[column++], value});
  page.tables = {table, first_hours_table("by_model", "GPU model", by_model),
                 first_hours_table("by_region", "Region", by_region)};

  Funnel earlier, later;
  const int64_t half = history.complete_weeks() / 2;
  for (int64_t week = history.complete_weeks() - (2 * half); week < history.complete_weeks();
       ++week) {
    Funnel& sum = week < history.complete_weeks() - half ? earlier : later;
    sum = {sum.sign_ups + by_week[week].customers.sign_ups, 0,
           sum.activations + by_week[week].customers.activations,
           sum.decided + by_week[week].customers.decided};
  }
  if (later.sign_ups > earlier.sign_ups && later.activation() &&
      earlier.activation() > Decimal{later.activation()->value + Money::of(10)})
    page.findings.push_back(
        fmt::format("Sign-ups rose from {} to {} between the two halves of the period, but the "
                    "share that used a GPU-hour within a week fell from {}% to {}%.",
                    earlier.sign_ups, later.sign_ups, *earlier.activation(), *later.activation()));
  return {};
}

}  // namespace sublet::control::insights::market
