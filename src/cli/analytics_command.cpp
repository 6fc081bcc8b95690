// sublet admin market
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/owned_commands.hpp"
#include "cli/wishes.hpp"
#include "protocol/analytics.hpp"

namespace sublet::cli {
namespace {

std::string figure_text(const protocol::Measure& measure, const std::optional<Decimal>& value) {
  using enum protocol::FigureUnit;
  if (!value) return "-";
  if (measure.unit == seconds) return elapsed(value->value.count(0));
  if (measure.unit == money) return value->value.text(2);
  return fmt::format("{}{}", *value,
                     measure.unit == percent ? "%"
                     : measure.unit == weeks ? " weeks"
                                             : "");
}

void print_analytics(const protocol::Analytics& page) {
  print_line(fmt::format("From {} to {} UTC, in {}", format_date(page.from), clock_time(page.to),
                         page.currency));
  for (const std::string& finding : page.findings) print_line("* " + finding);
  print_line("");
  std::vector<Row> rows;
  rows.reserve(page.figures.size());
  for (const protocol::Figure& figure : page.figures)
    rows.push_back({figure.measure.label, figure_text(figure.measure, figure.value)});
  print_rows(rows);
  for (const protocol::FigureTable& table : page.tables) {
    if (table.rows.empty()) continue;
    print_line("");
    print_line(table.title);
    rows = {{text::upper(table.row_heading)}};
    for (const protocol::Measure& column : table.columns)
      rows.front().push_back(text::upper(column.label));
    for (const protocol::FigureRow& row : table.rows) {
      rows.push_back({row.label});
      for (size_t index = 0; index < std::min(row.values.size(), table.columns.size()); ++index)
        rows.back().push_back(figure_text(table.columns[index], row.values[index]));
    }
    print_rows(rows);
  }
}

Result<> show_analytics(protocol::AnalyticsPage page, Api& api, const Given& given) {
  const std::string query = query_of(protocol::AnalyticsQuery{
      page, TRY(given.get<int>("--weeks")), TRY(time_from(given, "--to")),
      TRY(given.get("--model")), TRY(given.get<protocol::GpuTier>("--tier")),
      TRY(given.get("--region"))});
  if (given.has("--csv"))
    return save_download(given,
                         TRY(api.fetch("GET", "/operator/v1/market/analytics.csv?" + query)));
  return show(given, api.get<protocol::Analytics>("/operator/v1/market/analytics?" + query),
              &print_analytics);
}

Result<> acquisition_spend(Api& api, const Given& given) {
  using protocol::AcquisitionSpend;
  const std::string path = "/operator/v1/market/acquisition-spend";
  if (given.has("MONTH") != given.has("AMOUNT"))
    return invalid("give a MONTH and an AMOUNT, or neither");
  if (given.has("MONTH"))
    TRY(api.send<AcquisitionSpend>(
        "PUT", path,
        AcquisitionSpend{*TRY(given.get<Month>("MONTH")), *TRY(given.get<Money>("AMOUNT"))}));
  return show_list(
      given, api.list<AcquisitionSpend>(path), {"MONTH", "SPENT"}, "No spending is recorded.",
      [](const AcquisitionSpend& each) -> Row { return {each.month.text(), each.amount.text(2)}; });
}

}  // namespace

Command analytics_command() {
  using enum protocol::AnalyticsPage;
  Command market = group("market", "Show the figures by which the market is run", {});
  for (const auto& [page, summary] :
       {std::pair{health, "Show utilisation, time to fulfil, prices and unmet demand"},
        {growth, "Show sign-ups, conversion and activation"},
        {revenue, "Show GPU-hours, gross value, the take rate and concentration"},
        {retention, "Show cohorts and churn"},
        {economics, "Show margin, acquisition cost, lifetime value and payback"}})
    market.children.push_back({std::string(name_of(page)),
                               summary,
                               {{"--weeks", "N", "Up to 53 (12)"},
                                {"--to", "TIME", "A time in the last of them (now)"},
                                {"--model", "NAME", "Only this GPU model"},
                                {"--tier", "TIER", "Only this tier"},
                                {"--region", "NAME", "Only this region"},
                                flag("--csv", "Print CSV"),
                                json_flag()},
                               as(Role::operator_, std::bind_front(&show_analytics, page))});
  market.children.push_back(
      {"spend",
       "List or set what was spent on winning customers",
       {{"MONTH", "", "Such as 2026-01"}, {"AMOUNT", "", "Zero removes it"}, json_flag()},
       as(Role::operator_, &acquisition_spend)});
  return market;
}

}  // namespace sublet::cli
