#include "control/insights/market/pages.hpp"

namespace sublet::control::insights::market {
namespace {

// What its hours on offer would have brought, all sold at its average price.
Money worth_of(const Totals& model) {
  return model.eighth_seconds > 0 ? Money::of(model.gpu_gross, 6)
                                        .scaled(model.supply.offered, 1000 * model.eighth_seconds)
                                  : Money();
}

Money idle_worth_of(const Totals& model) {
  return model.supply.offered > 0 ? worth_of(model).scaled(model.supply.offered - model.supply.sold,
                                                           model.supply.offered)
                                  : Money();
}

Value weighted_utilisation(const Groups& models) {
  Money whole, idle;
  for (const auto& [name, model] : models) {
    whole += worth_of(model);
    idle += idle_worth_of(model);
  }
  return percent_of((whole - idle).count(4), whole.count(4));
}

// Between two complete weeks in a row whose median prices differ by 5% or more.
void add_price_response(protocol::Analytics& page, const History& history) {
  using enum FigureUnit;
  protocol::FigureTable table{"price_response",
                              "Demand after a change of price",
                              "GPU model and week",
                              {{"price_change", "Change in median price", percent},
                               {"demand_change", "Change in GPUs asked for", percent},
                               {"elasticity", "Elasticity", ratio}}};
  std::map<std::pair<std::string, int64_t>, Totals> by_week;
  for (const auto& [segment, totals] : history.segments) {
    if (segment.week < history.first_week + history.complete_weeks())
      by_week[{segment.model, segment.week}] += totals;
  }
  std::vector<int64_t> elasticities;  // In hundredths.
  for (const auto& [key, after] : by_week) {
    const auto before = by_week.find({key.first, key.second - 1});
    if (before == by_week.end() || before->second.prices.empty() || after.prices.empty()) continue;
    const int64_t was = *percentile(before->second.prices, 50), is = *percentile(after.prices, 50);
    const int64_t asked = before->second.eighths_asked, asks = after.eighths_asked;
    if (was == 0 || 20 * std::abs(is - was) < was) continue;
    const Money elasticity = Money::of(is > was ? asks - asked : asked - asks)
                                 .scaled(is + was, std::abs(is - was))
                                 .scaled(1, asks + asked, 2);
    elasticities.push_back(elasticity.count(2));
    table.rows.push_back(
        {fmt::format("{}, {}", key.first, week_label(key.second)),
         {percent_of(is - was, was), percent_of(asks - asked, asked), Decimal{elasticity}}});
  }
  add_figure(page, "elasticity", "Elasticity of demand", ratio,
             elasticities.empty() ? std::nullopt : ratio_of(*percentile(elasticities, 50), 100));
  page.tables.push_back(std::move(table));
}

void find_idle_models(protocol::Analytics& page, const Groups& models) {
  const auto use_of = [](const Groups::value_type& model) {
    return metric("utilisation").of(model.second);
  };
  const auto busiest = std::ranges::max_element(models, {}, use_of);
  std::multimap<Money, const Groups::value_type*, std::greater<>> laggards;
  for (const auto& model : models) {
    if (use_of(model) && use_of(model)->value + Money::of(20) <= use_of(*busiest)->value)
      laggards.emplace(idle_worth_of(model.second), &model);
  }
  if (laggards.empty()) return;
  const auto& [worth, idlest] = *laggards.begin();
  page.findings.push_back(fmt::format(
      "{0} is {1}% sold, while {2} is {3}% sold. Look at {0} first{4}.", idlest->first,
      *use_of(*idlest), busiest->first, *use_of(*busiest),
      worth > Money() ? fmt::format(": its idle hours were worth {} {} at its average price",
                                    worth.rounded(2), page.currency)
                      : ""));
}

void find_mismatches(protocol::Analytics& page, const Groups& models) {
  for (const auto& [name, model] : models) {
    if (model.unfilled >= 3 && 10 * model.unfilled >= model.unfilled + std::ssize(model.waits) &&
        2 * model.supply.sold < model.supply.offered)
      page.findings.push_back(
          fmt::format("{} orders for {} went unfilled although it was only {}% sold. Its idle GPUs "
                      "are in the wrong region or sizes, or at the wrong times.",
                      model.unfilled, name, *metric("utilisation").of(model)));
  }
}

void find_slowing(protocol::Analytics& page, const History& history) {
  const int64_t half = history.complete_weeks() / 2,
                end = history.first_week + history.complete_weeks();
  Totals earlier, later;
  for (const auto& [segment, totals] : history.segments) {
    if (segment.week >= end - (2 * half) && segment.week < end)
      (segment.week < end - half ? earlier : later) += totals;
  }
  if (10 * later.eighth_seconds < 11 * earlier.eighth_seconds || later.eighth_seconds == 0) return;
  for (const auto& [name, percent] : {std::pair{"median", 50}, {"95th percentile", 95}}) {
    const auto was = percentile(earlier.waits, percent, earlier.unfilled),
               is = percentile(later.waits, percent, later.unfilled);
    if (!was || (is ? *is < std::max(*was * 5 / 4, *was + 5) : later.unfilled == 0)) continue;
    page.findings.push_back(
        fmt::format("GPU-hours grew from {} to {} between the two halves of the period, but the {} "
                    "time to fulfil went from {} s to {}.",
                    *metric("gpu_hours").of(earlier), *metric("gpu_hours").of(later), name, *was,
                    is ? fmt::format("{} s", *is) : "never"));
    return;
  }
}

}  // namespace

Result<> add_health(protocol::Analytics& page, History& history) {
  TRY(history.add_trade());
  TRY(history.add_orders());
  std::erase_if(history.segments,
                [](const auto& each) { return each.second.gross != each.second.gpu_gross; });
  break_down(page, history,
             {"utilisation", "orders", "median_fulfilment", "p95_fulfilment", "price_spread",
              "unfilled_orders", "unmet_gpus", "idle_gpus"},
             {"utilisation"});
  const Groups models = history.grouped(By::model);
  add_figure(page, "weighted_utilisation", "Utilisation, weighted by revenue", FigureUnit::percent,
             weighted_utilisation(models));
  add_price_response(page, history);
  find_idle_models(page, models);
  find_mismatches(page, models);
  find_slowing(page, history);
  return {};
}

}  // namespace sublet::control::insights::market
