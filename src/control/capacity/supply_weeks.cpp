#include "control/capacity/supply_weeks.hpp"

#include "base/calendar.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::capacity {
namespace {

using protocol::CapacityUse;

struct WeekRow {
  int64_t week = 0;
  std::string model;
  std::string region;
  int64_t offered = 0;
  int64_t sold = 0;
  int64_t own = 0;
  int64_t own_sold = 0;
};
SUBLET_RECORD(WeekRow, week, model, region, offered, sold, own, own_sold)

// Open spans that are alike, and began in one week.
struct OpenSpans {
  std::string gpu_model;
  std::string region;
  CapacityUse use{};
  bool supplied = false;
  int64_t week = 0;
  int64_t eighths = 0;
  int64_t missed = 0;  // The eighth-milliseconds of that week from before they began.
};
SUBLET_RECORD(OpenSpans, gpu_model, region, use, supplied, week, eighths, missed)

// What a supplier rents from itself stays on offer and unsold, so it cannot raise utilisation.
SupplyTime time_in(CapacityUse use, bool supplied, int64_t time) {
  using enum CapacityUse;
  const bool is_offered = use <= free_of_charge || use == starting || use == releasing ||
                          use == unsold || use == promised || (supplied && use == internal);
  return {is_offered ? time : 0, is_paid(use) ? time : 0, supplied ? 0 : time,
          is_paid(use) && !supplied ? time : 0};
}

}  // namespace

SupplyTime& SupplyTime::operator+=(const SupplyTime& more) {
  return *this = {offered + more.offered, sold + more.sold, own + more.own,
                  own_sold + more.own_sold};
}

Result<> add_to_weeks(Tx& tx, const NodeId& node, std::span<const Span> ended) {
  std::map<Segment, SupplyTime> sums;
  for (const Span& span : ended) {
    for (Time from = span.began_at; from < span.ended_at;) {
      const int64_t week = week_of(from);
      const Time to = std::min(span.ended_at, start_of_week(week + 1));
      sums[{week, span.gpu_model, span.region}] +=
          time_in(span.gpu_use, span.supplied, span.eighths * (to - from).count());
      from = to;
    }
  }
  for (const auto& [segment, time] : sums)
    TRY(
        tx.execute("INSERT INTO supply_weeks AS had (week, model, region, node, offered, sold, "
                   "own, own_sold) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                   "ON CONFLICT (week, model, region, node) DO UPDATE SET offered = had.offered + "
                   "excluded.offered, sold = had.sold + excluded.sold, "
                   "own = had.own + excluded.own, own_sold = had.own_sold + excluded.own_sold",
                   segment.week, planning::short_name(segment.model), segment.region, node,
                   time.offered, time.sold, time.own, time.own_sold));
  return {};
}

Result<std::map<Segment, SupplyTime>> supply_between(Tx& tx, int64_t first_week,
                                                     int64_t last_week) {
  std::map<Segment, SupplyTime> sums;
  for (const WeekRow& row :
       TRY(tx.select<WeekRow>("SELECT week, model, region, SUM(offered), SUM(sold), SUM(own), "
                              "SUM(own_sold) FROM supply_weeks "
                              "WHERE week BETWEEN ? AND ? GROUP BY week, model, region",
                              first_week, last_week)))
    sums[{row.week, row.model, row.region}] = {row.offered, row.sold, row.own, row.own_sold};
  for (const OpenSpans& open : TRY(tx.select<OpenSpans>(
           fmt::format("SELECT gpu_model, region, gpu_use, supplied, {0} / {1}, SUM(eighths), "
                       "SUM(eighths * ({0} % {1})) FROM gpu_spans "
                       "WHERE {2} GROUP BY 1, 2, 3, 4, 5",
                       fmt::format("(began_at + {})", (Time() - start_of_week(0)).count()),
                       kWeek.count(), kOpenSpans)))) {
    const std::string model = planning::short_name(open.gpu_model);
    for (int64_t week = std::max(open.week, first_week);
         week <= std::min(last_week, week_of(tx.now())); ++week) {
      const int64_t whole = open.eighths * std::min(tx.now() - start_of_week(week), kWeek).count();
      sums[{week, model, open.region}] +=
          time_in(open.use, open.supplied,
                  std::max<int64_t>(whole - (week == open.week ? open.missed : 0), 0));
    }
  }
  return sums;
}

}  // namespace sublet::control::capacity
