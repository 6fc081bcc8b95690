// The market's figures, on the wire. docs/analytics.md defines each by its key.
#pragma once

#include "base/calendar.hpp"
#include "protocol/market.hpp"

namespace sublet::protocol {

SUBLET_ENUM(AnalyticsPage, growth, revenue, health, retention, economics)
SUBLET_ENUM(FigureUnit, count, gpu_hours, money, percent, seconds, weeks, ratio)
SUBLET_ENUM(ChartKind, none, lines, bars)

struct AnalyticsQuery {
  std::optional<AnalyticsPage> page;
  std::optional<int> weeks;
  std::optional<Time> to;
  std::optional<std::string> gpu_model;
  std::optional<GpuTier> tier;
  std::optional<std::string> region;
  static constexpr Note kNotes[] = {
      {"page", "`health` unless given."},
      {"weeks", "1 to 53, and 12 unless given. Weeks begin on Monday, in UTC."},
      {"to", "A time in the last of them. Now unless given."},
      {"gpu_model", "One of the reply's `gpu_models`."}};
};
SUBLET_RECORD(AnalyticsQuery, page, weeks, to, gpu_model, tier, region)

struct Measure {
  std::string key;
  std::string label;
  FigureUnit unit{};
};
SUBLET_RECORD(Measure, key, label, unit)

struct Figure {
  Measure measure;
  std::optional<Decimal> value;
  static constexpr Note kNotes[] = {{"value", "Null where there is nothing to work it out from."}};
};
SUBLET_RECORD(Figure, measure, value)

struct FigureRow {
  std::string label;
  std::vector<std::optional<Decimal>> values;
};
SUBLET_RECORD(FigureRow, label, values)

struct FigureTable {
  std::string key;
  std::string title;
  std::string row_heading;
  std::vector<Measure> columns;
  ChartKind chart{};
  std::vector<std::string> plotted;
  std::vector<FigureRow> rows;
  static constexpr Note kNotes[] = {
      {"plotted", "The keys of the columns to draw, which have one unit."}};
};
SUBLET_RECORD(FigureTable, key, title, row_heading, columns, chart, plotted, rows)

struct Analytics {
  AnalyticsPage page{};
  Time from;
  Time to;
  std::string currency;
  std::vector<std::string> findings;
  std::vector<Figure> figures;
  std::vector<FigureTable> tables;
  std::vector<std::string> gpu_models;
  std::vector<std::string> regions;
  static constexpr Note kNotes[] = {{"findings", "What the totals hide, in plain words."},
                                    {"gpu_models", "With `regions`, what it can be narrowed to."}};
};
SUBLET_RECORD(Analytics, page, from, to, currency, findings, figures, tables, gpu_models, regions)

struct TierMetrics {
  std::string gpu_model;
  GpuTier tier{};
  std::optional<double> utilization;
  std::optional<int64_t> median_fulfilment_s;
  std::optional<double> price_spread;
  static constexpr Note kNotes[] = {
      {"utilization", "A fraction of one, as is `price_spread`."},
      {"median_fulfilment_s", "Null with no orders, or if most were never filled."}};
};
SUBLET_RECORD(TierMetrics, gpu_model, tier, utilization, median_fulfilment_s, price_spread)

struct MarketMetrics {
  Time from;
  Time to;
  double take_rate = 0;
  std::vector<TierMetrics> tiers;
  std::vector<std::string> findings;
  static constexpr Note kNotes[] = {{"take_rate",
                                     "Fees over the gross value of third parties' hosts, as a "
                                     "fraction. With no such sales, the posted rate."}};
};
SUBLET_RECORD(MarketMetrics, from, to, take_rate, tiers, findings)

// What was spent on winning customers.
struct AcquisitionSpend {
  Month month;
  Money amount;
};
SUBLET_RECORD(AcquisitionSpend, month, amount)

}  // namespace sublet::protocol
