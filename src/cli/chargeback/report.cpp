#include "cli/chargeback/report.hpp"

#include "base/escaping.hpp"
#include "base/text.hpp"

namespace sublet::cli {
namespace {

using protocol::Chargeback;
using protocol::CostLine;

std::string to_places(Money amount, int places) { return amount.rounded(places).text(places); }

ReportTable cost_table(const Chargeback& report) {
  const int places = report.currency_decimals;
  const bool has_spread = std::ranges::any_of(
      report.lines, [](const CostLine& line) { return line.spread != Money(); });
  ReportTable table{
      "Costs",
      report.rule,
      {{text::upper(name_of(report.by)), "GPU-HOURS", "OF WHICH SPREAD", report.currency}}};
  Money spread;
  for (const CostLine& line : report.lines) {
    table.rows.push_back({title_of(report, line), to_places(line.gpu_hours.value, 3),
                          to_places(line.spread, places), to_places(line.cost, places)});
    spread += line.spread;
  }
  table.rows.push_back({"Total", to_places(report.gpu_hours.value, 3), to_places(spread, places),
                        to_places(report.total, places)});
  for (Row& row : table.rows) {
    if (!has_spread) row.erase(row.begin() + 2);
  }
  return table;
}

ReportTable holding_table(const Chargeback& report, std::string title, std::string remark,
                          const std::vector<protocol::PodHolding>& pods,
                          Money protocol::PodHolding::* cost) {
  ReportTable table{
      std::move(title),
      std::move(remark),
      {{"POD", "TEAM", "SERVER", "HELD GiB-HOURS", "UNUSED GiB-HOURS", report.currency}},
      3};
  for (const protocol::PodHolding& pod : pods)
    table.rows.push_back({pod.namespace_ + "/" + pod.pod, pod.team, pod.engine,
                          to_places(pod.held_gib_hours.value, 2),
                          to_places(pod.unused_gib_hours.value, 2),
                          to_places(pod.*cost, report.currency_decimals)});
  return table;
}

}  // namespace

// Brackets cannot be in a label's value, so no team can pass for one of these.
std::string title_of(const Chargeback& report, const CostLine& line) {
  if (line.kind != protocol::CostKind::team) return fmt::format("({})", name_of(line.kind));
  return line.name.empty() ? fmt::format("(no {})", name_of(report.by)) : line.name;
}

std::string heading_of(const Chargeback& report) {
  return fmt::format("GPU costs from {} to {} UTC{}", clock_time(report.from),
                     clock_time(report.to), report.simulated ? ", with simulated GPUs" : "");
}

std::vector<ReportTable> tables_of(const Chargeback& report) {
  using protocol::PodHolding;
  ReportTable cards{"Cards", "", {{"MODEL", "GPUS", "GPU-HOURS", report.currency + " AN HOUR"}}};
  for (const protocol::PricedCards& each : report.cards)
    cards.rows.push_back({each.model, std::to_string(each.gpus), to_places(each.gpu_hours.value, 3),
                          each.price_per_gpu_hour.text(report.currency_decimals)});
  ReportTable gaps{"Gaps in Prometheus",
                   "Nobody is charged for these. Their cost is the line (gap).",
                   {{"FROM", "TO", "GPUS"}},
                   3};
  for (const protocol::SampleGap& gap : report.gaps)
    gaps.rows.push_back({clock_time(gap.from), clock_time(gap.to),
                         gap.gpus == 0 ? "not known, so not priced" : std::to_string(gap.gpus)});
  std::vector<ReportTable> tables{
      cost_table(report),
      std::move(cards),
      std::move(gaps),
      holding_table(report, "Requested but unused", "The cost is that of the unused memory.",
                    report.unused, &PodHolding::unused_cost),
      holding_table(report, "Reserved at start",
                    "These servers take their memory as they start, so holding it does not show "
                    "that they need it.",
                    report.reserved_at_start, &PodHolding::held_cost),
      holding_table(report, "Used without an allocation",
                    "The scheduler gave these no GPU. Only the memory basis charges them.",
                    report.never_allocated, &PodHolding::held_cost)};
  std::erase_if(tables, [](const ReportTable& table) { return table.rows.size() < 2; });
  return tables;
}

void print_chargeback(const Chargeback& report) {
  print_line(heading_of(report));
  for (const ReportTable& table : tables_of(report)) {
    print_line("");
    print_line(table.remark.empty() ? table.title : table.title + ". " + table.remark);
    print_rows(table.rows);
  }
}

std::string chargeback_csv(const Chargeback& report) {
  std::string file(text::kByteOrderMark);
  file += text::csv_line({"from", "to", "basis", "kind", std::string(name_of(report.by)),
                          "gpu_hours", "spread", "cost", "currency"});
  for (const CostLine& line : report.lines)
    file += text::csv_line({format_time(report.from), format_time(report.to),
                            std::string(name_of(report.basis)), std::string(name_of(line.kind)),
                            line.name, line.gpu_hours.text(),
                            line.spread.text(report.currency_decimals),
                            line.cost.text(report.currency_decimals), report.currency});
  return file;
}

}  // namespace sublet::cli
