#include "base/escaping.hpp"
#include "cli/chargeback/report.hpp"

namespace sublet::cli {
namespace {

constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin: 2.2rem 0 .3rem }
p { margin: .3rem 0 .8rem; opacity: .8 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #8884; text-align: left }
th { font-size: .75rem; opacity: .8 } .number { text-align: right }
.costs tr:last-child { font-weight: 600 }
.bars { display: grid; grid-template-columns: fit-content(35%) 1fr auto; gap: .3rem .7rem; align-items: center; overflow-wrap: anywhere }
.bars i { display: block; height: 1.1rem; min-width: 1px }
.days { display: flex; gap: 2px; height: 14rem; border-bottom: 1px solid #888 }
.days div { flex: 1; display: flex; flex-direction: column-reverse }
.ends { display: flex; justify-content: space-between; font-size: .8rem }
i { print-color-adjust: exact }
)";

// Okabe and Ito's colours for the largest teams, and greys for what is nobody's.
std::string_view colour_of(const protocol::Chargeback& report, const protocol::CostLine& line) {
  constexpr std::array<std::string_view, 7> kTeams{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                   "#56b4e9", "#d55e00", "#a6761d"};
  constexpr std::array<std::string_view, 5> kOthers{
      "", "#b8bcc2", "#7d838c", "#4b5058",
      "repeating-linear-gradient(45deg, #c33 0 3px, #c333 3px 7px)"};
  if (line.kind != protocol::CostKind::team) return kOthers.at(static_cast<size_t>(line.kind));
  const size_t rank =
      std::ranges::find(report.lines, line.name, &protocol::CostLine::name) - report.lines.begin();
  return kTeams.at(std::min(rank, kTeams.size() - 1));
}

std::string block_of(const protocol::Chargeback& report, const protocol::CostLine& line,
                     std::string_view side, Money most, std::string_view when = {}) {
  const int64_t millionths = most > Money() ? line.cost.millionths_of(most) : 0;
  return fmt::format(R"(<i style="{}: {:.2f}%; background: {}" title="{}{}: {}"></i>)", side,
                     static_cast<double>(millionths) / 10'000, colour_of(report, line), when,
                     text::html(title_of(report, line)),
                     line.cost.rounded(report.currency_decimals).text(report.currency_decimals));
}

std::string bars_of(const protocol::Chargeback& report) {
  Money most;
  for (const protocol::CostLine& line : report.lines) most = std::max(most, line.cost);
  std::string bars;
  for (const protocol::CostLine& line : report.lines)
    bars += fmt::format(R"(<span>{}</span><span>{}</span><span class="number">{}</span>)",
                        text::html(title_of(report, line)), block_of(report, line, "width", most),
                        line.cost.text(report.currency_decimals));
  return fmt::format(R"(<div class="bars">{}</div>)", bars);
}

std::string days_of(const protocol::Chargeback& report) {
  if (report.days.size() < 2) return "";
  Money most;
  for (const protocol::CostDay& day : report.days) {
    Money sum;
    for (const protocol::CostLine& line : day.lines) sum += line.cost;
    most = std::max(most, sum);
  }
  std::string columns;
  for (const protocol::CostDay& day : report.days) {
    columns += "<div>";
    // In one order on every day, whichever team cost the most on it.
    auto lines = day.lines;
    std::ranges::sort(lines, {}, [](const auto& line) { return std::tie(line.kind, line.name); });
    for (const protocol::CostLine& line : lines)
      columns += block_of(report, line, "height", most, day.date + ", ");
    columns += "</div>";
  }
  return fmt::format(
      R"(<h2>By day</h2><p>Before any spreading, in the colours above. The tallest is {} {}.</p>)"
      R"(<div class="days" role="img" aria-label="Each day's costs">{}</div>)"
      R"(<div class="ends"><span>{}</span><span>{}</span></div>)",
      most.rounded(report.currency_decimals).text(report.currency_decimals),
      text::html(report.currency), columns, report.days.front().date, report.days.back().date);
}

std::string section_of(const ReportTable& table, std::string_view style) {
  std::string rows;
  for (const Row& row : table.rows) {
    rows += "<tr>";
    for (size_t at = 0; at < row.size(); ++at)
      rows += fmt::format("<{0}{1}>{2}</{0}>", &row == &table.rows.front() ? "th" : "td",
                          at < table.text_columns ? "" : R"( class="number")", text::html(row[at]));
    rows += "</tr>\n";
  }
  return fmt::format(
      R"(<h2>{}</h2><p>{}</p><div class="scroll" tabindex="0"><table class="{}">{}</table></div>)",
      text::html(table.title), text::html(table.remark), style, rows);
}

}  // namespace

std::string chargeback_page(const protocol::Chargeback& report) {
  std::string body = bars_of(report) + days_of(report);
  for (std::string_view style = "costs"; const ReportTable& table : tables_of(report))
    body += section_of(table, std::exchange(style, ""));
  return fmt::format(R"(<!doctype html><html lang="en"><head><meta charset="utf-8">)"
                     R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
                     "<title>{0}</title><style>{1}</style></head>\n<body><main><h1>{0}</h1>\n{2}</"
                     "main></body></html>\n",
                     text::html(heading_of(report)), kPageStyle, body);
}

}  // namespace sublet::cli
