// sublet chargeback
#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/chargeback/report.hpp"
#include "cli/chargeback/roll_ups.hpp"
#include "cli/commands.hpp"
#include "cli/kubernetes_commands.hpp"
#include "net/url.hpp"
#include "planning/chargeback.hpp"

namespace sublet::cli {
namespace {

constexpr Duration kLongestChargeback = 24h * 366 * 2;

Result<std::string> line_in(const Given& given, const std::string& option) {
  std::string line(text::trim(TRY(about(option, read_input(given.text(option))))));
  if (line.empty() || line.contains('\n') || line.contains('\r'))
    return invalid("{}: the file must have one line", option);
  return line;
}

Result<net::Headers> prometheus_headers(const Given& given) {
  net::Headers headers;
  if (given.has("--user") != given.has("--password-file"))
    return invalid("--user and --password-file go together");
  if (given.has("--user") && given.has("--token-file"))
    return invalid("give --user or --token-file");
  if (given.has("--user"))
    headers["authorization"] = "Basic " + crypto::to_base64(given.text("--user") + ":" +
                                                            TRY(line_in(given, "--password-file")));
  if (given.has("--token-file"))
    headers["authorization"] = "Bearer " + TRY(line_in(given, "--token-file"));
  for (const std::string& header : given.all("--header")) {
    const std::string name = header.substr(0, header.find(':'));
    if (name == header || !text::is_word(name, "-_") || text::printable(header, 8192) != header)
      return invalid("--header: write it as \"Name: value\", on one line");
    headers[text::lower(name)] = text::trim(header.substr(name.size() + 1));
  }
  return headers;
}

Result<RollUpSource> source_from(const Given& given) {
  RollUpSource source{.folder = TRY(given.get("--roll-ups")),
                      .selector = TRY(given.get("--selector")).value_or(""),
                      .step = TRY(given.get<Duration>("--step")).value_or(2min),
                      .refreshes = given.has("--refresh")};
  if (source.step < 1s || source.step % 1s != 0s || 24h % source.step != 0s)
    return invalid("--step: use whole seconds that divide a day, such as 30s or 2m");
  if (!given.has("--prometheus")) {
    if (!source.folder) return invalid("give --prometheus URL, --roll-ups DIR, or both");
    return source;
  }
  net::ClientSettings client = TRY(client_from(given, "--prometheus"));
  client.timeout = 5min;
  source.prometheus.emplace(std::move(client), TRY(prometheus_headers(given)));
  return source;
}

// It ends no later than the last whole step.
Result<> read_period(const Given& given, Duration step, Time now,
                     planning::ChargebackTerms& terms) {
  const auto month = TRY(given.get<Month>("--month"));
  const auto last = TRY(given.get<Duration>("--last"));
  if (int{month.has_value()} + int{last.has_value()} + int{given.has("--from")} > 1 ||
      (month && given.has("--to")))
    return invalid("give one of --month, --last, and --from with or without --to");
  const auto floored = [&](Time time) { return time - time.time_since_epoch() % step; };
  const Time end = TRY(given.get<Time>("--to")).value_or(month ? month->ends() : now);
  terms.to = floored(std::min(end, now));
  terms.from = floored(
      TRY(given.get<Time>("--from"))
          .value_or(last ? terms.to - *last : month.value_or(Month::of(terms.to - 1ms)).begins()));
  if (terms.from >= terms.to)
    return invalid("the period must begin at least one --step before it ends, and before now");
  if (terms.to - terms.from > kLongestChargeback)
    return invalid("the period may be two years at most");
  if (std::min<Duration>(terms.to - terms.from, 24h) / step > connectors::kMostSteps)
    return invalid("--step: a day may have {} steps at most; use 10s or more",
                   connectors::kMostSteps);
  return {};
}

Result<planning::ChargebackTerms> chargeback_terms_from(const Given& given) {
  using protocol::CostKind;
  planning::ChargebackTerms terms;
  terms.basis = TRY(given.get<protocol::CostBasis>("--basis")).value_or(terms.basis);
  terms.by = TRY(given.get<protocol::CostGrouping>("--by")).value_or(terms.by);
  terms.currency = TRY(given.get("--currency")).value_or(terms.currency);
  terms.currency_decimals = TRY(given.get<int>("--decimals")).value_or(2);
  const int top = TRY(given.get<int>("--top")).value_or(10);
  if (terms.currency.size() != 3 || !text::is_word(terms.currency))
    return invalid("--currency: use a code such as USD");
  if (terms.currency_decimals < 0 || terms.currency_decimals > 6)
    return invalid("--decimals: use 0 to 6");
  if (top < 0) return invalid("--top: use 0 or more");
  terms.most_holdings = top;
  for (const std::string& word : listed_in(given, "--spread")) {
    CostKind kind{};
    if (!shape_of<CostKind>().from_text(&kind, word) || kind == CostKind::team ||
        kind == CostKind::gap)
      return invalid("--spread: \"{}\" is not idle, driver or unattributed", text::printable(word));
    terms.spread.insert(kind);
  }
  for (const std::string& price : given.all("--price"))
    TRY(about("--price", terms.prices.add(price)));
  if (given.has("--prices"))
    TRY(about(given.text("--prices"),
              terms.prices.add_sheet(
                  TRY(read_input(given.text("--prices"))),
                  {TRY(given.get<csv::DecimalMark>("--decimal-mark")), terms.currency})));
  return terms;
}

Result<> run_chargeback(const Given& given) {
  const Time now = SystemClock().now();
  RollUpSource source = TRY(source_from(given));
  planning::ChargebackTerms terms = TRY(chargeback_terms_from(given));
  TRY(read_period(given, source.step, now, terms));
  const bool only_keeps = given.has("--only-keep");
  if (only_keeps && (!source.folder || !source.prometheus))
    return invalid("--only-keep needs --prometheus and --roll-ups");
  if (!only_keeps && terms.prices.empty())
    return invalid("give the cards' prices, such as --price H100=2.40, or --prices FILE");
  const auto days = TRY(source.gather(only_keeps ? start_of_day(terms.from) : terms.from,
                                      only_keeps ? start_of_day(terms.to) : terms.to, now));
  const auto sampled =
      std::ranges::count_if(days, [](const auto& day) { return !day.cards.empty(); });
  if (only_keeps) {
    print_line(fmt::format("{} of {} had samples.", sampled,
                           text::count_of(std::ssize(days), "whole day")));
    return {};
  }
  if (sampled == 0)
    return not_found("there is no sample of sublet_card_capacity_bytes from {} to {}; {}",
                     format_time(terms.from), format_time(terms.to),
                     source.prometheus ? "check that Prometheus scrapes `sublet exporter`"
                                       : "roll-ups are of whole UTC days");
  const Result<protocol::Chargeback> report = planning::charge_back(days, terms);
  for (const auto& [option, render] :
       {std::pair{"--csv", &chargeback_csv}, {"--html", &chargeback_page}}) {
    if (!given.has(option)) continue;
    const std::string bytes = render(TRY(report));
    if (given.text(option) == "-") {
      fmt::print("{}", bytes);
      return {};
    }
    TRY(host::write_file(std::filesystem::absolute(given.text(option)), bytes, {.mode = 0644}));
  }
  return show(given, report, &print_chargeback);
}

}  // namespace

Command chargeback_command() {
  constexpr Option::Kind kRepeated = Option::Kind::repeated;
  return {"chargeback",
          "Each team's GPU costs on Kubernetes, from `sublet exporter`'s metrics",
          {{"--prometheus", "URL", "Prometheus, Thanos Query or the like"},
           {"--price", "[MODEL=|KEY=VALUE=]AMOUNT",
            "Of a GPU-hour: of any card, a model, or a node label", kRepeated},
           {"--prices", "FILE", "The same as CSV: gpu_model, node_label, price"},
           {"--month", "YYYY-MM", "The period (this month so far)"},
           {"--last", "SPAN", "Or such as 7d"},
           {"--from", "TIME", "Or from this date or time"},
           {"--to", "TIME", "Up to this one, which is not included (now)"},
           {"--basis", "memory|allocation",
            "Charge for the memory held, or for what was given (memory)"},
           {"--by", "team|namespace", "(team)"},
           {"--spread", "LIST", "Of idle, driver and unattributed: spread these over the teams",
            kRepeated},
           {"--csv", "FILE", "Also write the costs there, or only to - for standard output"},
           {"--html", "FILE", "Also write a page with charts"},
           {"--top", "N", "List this many pods of each kind (10)"},
           {"--roll-ups", "DIR", "Keep each whole day there, and read it from there afterwards"},
           flag("--only-keep", "Keep the period's days, and report nothing"),
           flag("--refresh", "Read kept days again, and replace those of which there is now more"),
           {"--selector", "MATCHERS", "Such as cluster=\"east\""},
           {"--step", "SPAN",
            "One with no sample is a gap. Use twice the scrape interval or more (2m)"},
           {"--token-file", "FILE", "A bearer token"},
           {"--user", "NAME", "For basic authentication"},
           {"--password-file", "FILE", "Its password"},
           {"--header", "\"NAME: VALUE\"", "Such as X-Scope-OrgID", kRepeated},
           authority_option(),
           client_certificate_option(),
           {"--currency", "CODE", "(USD)"},
           {"--decimals", "N", "Its decimal places (2)"},
           decimal_mark_option(),
           json_flag()},
          &run_chargeback,
          "It needs no Sublet server.\n\nExample:\n"
          "  sublet chargeback --prometheus http://localhost:9090 --price H100=2.40 --last 7d "
          "--html costs.html"};
}

}  // namespace sublet::cli
