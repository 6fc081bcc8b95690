// Reads the market's weekly sums, for the weeks, GPUs and region that were asked for.
#pragma once

#include "control/capacity/supply_weeks.hpp"
#include "control/insights/percentile.hpp"
#include "protocol/analytics.hpp"
#include "store/paging.hpp"

namespace sublet::control::insights::market {

using capacity::Segment;

// Money is in millionths.
struct Totals {
  Totals& operator+=(const Totals& more);

  capacity::SupplyTime supply;
  int64_t eighth_seconds = 0;
  int64_t gross = 0;
  int64_t gpu_gross = 0;       // Without tokens.
  int64_t supplied_gross = 0;  // On third parties' hosts, of which they have `earned`.
  int64_t earned = 0;
  int64_t own_cost = 0;
  std::vector<int64_t> waits;   // In seconds, of the orders that were filled.
  std::vector<int64_t> prices;  // Of the same, in millionths of their model's median.
  int64_t unfilled = 0;
  int64_t eighths_asked = 0;
  int64_t eighths_unfilled = 0;
  Duration length{};  // Of the part of its period that has passed.
};

// A customer or a supplier.
struct Activity {
  int64_t first_week = 0;  // Ever.
  int64_t weeks = 0;       // Bit N is set if it paid or earned in the period's week N.
  int64_t amount = 0;      // In the period.
};
SUBLET_RECORD(Activity, first_week, weeks, amount)

using Groups = std::map<std::string, Totals>;
enum class By { week, model, region };

class History {
 public:
  // It begins with supply.
  static Result<History> of(Tx& tx, const protocol::AnalyticsQuery& query);

  Result<> add_trade();
  Result<> add_orders();
  Result<> add_own_costs(int currency_decimals);

  Totals whole() const;
  Groups grouped(By by) const;
  Result<std::vector<Activity>> customers() const;
  // For a table with `model` and `region`.
  store::Where narrowed() const;
  bool covers(const std::string& model, const std::string& region) const;

  int64_t weeks() const { return last_week - first_week + 1; }
  int64_t complete_weeks() const {
    return std::clamp<int64_t>(week_of(tx->now()) - first_week, 0, weeks());
  }
  Time from() const { return start_of_week(first_week); }
  Time to() const { return std::min(start_of_week(last_week + 1), tx->now()); }

  Tx* tx = nullptr;
  protocol::AnalyticsQuery query;
  int64_t first_week = 0;
  int64_t last_week = 0;
  std::map<Segment, Totals> segments;
  std::set<std::string> models, regions;  // Before it was narrowed.
};

std::string week_label(int64_t week);

}  // namespace sublet::control::insights::market
