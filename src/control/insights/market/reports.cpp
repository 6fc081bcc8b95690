#include "control/insights/market/reports.hpp"

#include "base/escaping.hpp"
#include "control/capacity/shelf.hpp"
#include "control/insights/market/pages.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::insights::market {
namespace {

protocol::Analytics blank_page(const Policy& policy, const History& history) {
  return {.page = history.query.page.value_or(protocol::AnalyticsPage::health),
          .from = history.from(),
          .to = history.to(),
          .currency = policy.billing.currency,
          .gpu_models = {history.models.begin(), history.models.end()},
          .regions = {history.regions.begin(), history.regions.end()}};
}

std::optional<double> fraction_in(const Value& percent) {
  return percent.transform(
      [](Decimal number) { return static_cast<double>(number.value.count(2)) / 10'000; });
}

}  // namespace

Result<protocol::Analytics> analytics(Tx& tx, const Policy& policy,
                                      const protocol::AnalyticsQuery& query) {
  using enum protocol::AnalyticsPage;
  History history = TRY(History::of(tx, query));
  protocol::Analytics page = blank_page(policy, history);
  TRY(page.page == growth    ? add_growth(page, history)
      : page.page == revenue ? add_revenue(page, history)
      : page.page == health  ? add_health(page, history)
      : page.page == retention
          ? add_retention(page, history)
          : add_unit_economics(page, history, policy.billing.currency_decimals));
  return page;
}

std::string analytics_csv(const protocol::Analytics& page) {
  std::string csv = std::string(text::kByteOrderMark) +
                    text::csv_line({"table", "row", "measure", "unit", "value"});
  const auto add = [&](const std::string& table, const std::string& row,
                       const protocol::Measure& measure, const Value& value) {
    csv += text::csv_line(
        {table, row, measure.key,
         measure.unit == FigureUnit::money ? page.currency : std::string(name_of(measure.unit)),
         value ? value->text() : ""});
  };
  for (const protocol::Figure& figure : page.figures)
    add("whole", "", figure.measure, figure.value);
  for (const protocol::FigureTable& table : page.tables) {
    for (const protocol::FigureRow& row : table.rows) {
      for (size_t column = 0; column < row.values.size(); ++column)
        add(table.key, row.label, table.columns[column], row.values[column]);
    }
  }
  for (const std::string& finding : page.findings)
    csv += text::csv_line({"findings", finding, "", "", ""});
  return csv;
}

Result<protocol::MarketMetrics> metrics(Tx& tx, const Policy& policy,
                                        const protocol::AnalyticsQuery& query) {
  History history = TRY(History::of(tx, query));
  protocol::Analytics page = blank_page(policy, history);
  TRY(add_health(page, history));
  const double posted = static_cast<double>(policy.market.take_rate.millionths) / Percent::kWhole;
  protocol::MarketMetrics found{
      page.from,
      page.to,
      fraction_in(metric("take_rate").of(history.whole())).value_or(posted),
      {},
      page.findings};
  for (const auto& [model, totals] : history.grouped(By::model))
    found.tiers.push_back({model, planning::tier_of(model),
                           fraction_in(metric("utilisation").of(totals)),
                           percentile(totals.waits, 50, totals.unfilled),
                           fraction_in(metric("price_spread").of(totals))});
  return found;
}

Result<std::vector<protocol::PriceGuide>> price_guides(Tx& tx) {
  History history = TRY(History::of(tx, {.weeks = 5}));
  TRY(history.add_trade());
  Groups models = history.grouped(By::model);
  auto posted = TRY(capacity::posted_prices(tx));
  for (const auto& [model, prices] : posted) models.try_emplace(model);
  std::vector<protocol::PriceGuide> guides;
  for (const auto& [model, totals] : models) {
    const std::vector<int64_t>& prices = posted[model];
    const auto posted_at = [&](int64_t percent) {
      return percentile(prices, percent).transform([](int64_t micros) {
        return Money::of(micros, 6);
      });
    };
    protocol::PriceGuide guide{
        model,
        planning::tier_of(model),
        std::ssize(prices),
        posted_at(10),
        posted_at(50),
        posted_at(90),
        metric("average_price").of(totals).transform([](Decimal price) { return price.value; })};
    if (!guide.median && !guide.paid) continue;
    if (const Value use = metric("utilisation").of(totals))
      guide.utilisation = Percent{use->value.count(4)};
    const Percent use =
        guide.paid ? guide.utilisation.value_or(Percent{600'000}) : Percent{600'000};
    guide.suggested_price = (guide.median ? *guide.median : *guide.paid)
                                .scaled(use > Percent{800'000}   ? 11
                                        : use < Percent{400'000} ? 9
                                                                 : 10,
                                        10, 3);
    guide.suggested_floor = guide.suggested_price.scaled(1, 2, 3);
    guides.push_back(std::move(guide));
  }
  return guides;
}

}  // namespace sublet::control::insights::market
