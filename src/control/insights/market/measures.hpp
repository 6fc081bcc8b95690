// The figures that follow from a group's totals, and the tables that show them.
#pragma once

#include "control/insights/market/history.hpp"

namespace sublet::control::insights::market {

using protocol::FigureUnit;
using Value = std::optional<Decimal>;

// All are empty if there is no whole.
Value ratio_of(int64_t part, int64_t whole, int decimals = 2);
Value percent_of(int64_t part, int64_t whole);
Value money_per(int64_t micros, int64_t whole = 1, int decimals = 2);
inline Value count_of(int64_t count) { return ratio_of(count, 1); }

struct Metric {
  protocol::Measure measure;
  Value (*of)(const Totals&);
};
// By its key in docs/analytics.md.
const Metric& metric(std::string_view key);

// The page's headline figures, and a table of them by week, by GPU model and by region.
void break_down(protocol::Analytics& page, const History& history,
                std::initializer_list<std::string_view> keys,
                const std::vector<std::string>& plotted);
void add_figure(protocol::Analytics& page, std::string key, std::string label, FigureUnit unit,
                Value value);

// Of the active weeks that have four complete ones after them, those with no activity in the four.
struct Churn {
  void add(int64_t active, int64_t activity, int64_t complete_weeks);

  int64_t lost = 0;
  int64_t weeks = 0;
};
Churn churn_of(std::span<const Activity> parties, int64_t complete_weeks);
inline std::string cohort_of(const Activity& party) {
  return Month::of(start_of_week(party.first_week)).text();
}

}  // namespace sublet::control::insights::market
