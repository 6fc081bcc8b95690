// What `sublet chargeback` keeps of each day, and what it reports.
#pragma once

#include "base/decimal.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

// Times are in microseconds of the whole card.
struct PodTime {
  std::string namespace_, pod, team, engine;
  int64_t held_us = 0, unused_us = 0, allocated_us = 0;
};
SUBLET_RECORD(PodTime, namespace_, pod, team, engine, held_us, unused_us, allocated_us)

struct Sampled {
  Time from, to;
};
SUBLET_RECORD(Sampled, from, to)

struct CardTime {
  std::string node, gpu, model;
  bool simulated = false;
  std::map<std::string, std::string> node_labels;
  int64_t bytes = 0;
  std::vector<Sampled> sampled;
  std::vector<PodTime> pods;
  int64_t idle_us = 0, driver_us = 0, unattributed_us = 0;  // With `held_us`, all of `sampled`.
  int64_t unallocated_us = 0, unknown_allocation_us = 0;    // With `allocated_us`, the same.
};
SUBLET_RECORD(CardTime, node, gpu, model, simulated, node_labels, bytes, sampled, pods, idle_us,
              driver_us, unattributed_us, unallocated_us, unknown_allocation_us)

// A UTC day, or part of one. It has no prices, so they can be changed afterwards.
struct RollUp {
  static constexpr int kFormatVersion = 1;

  int format = kFormatVersion;
  Time from, to;
  std::string selector;
  std::vector<CardTime> cards;
};
SUBLET_RECORD(RollUp, format, from, to, selector, cards)

SUBLET_ENUM(CostBasis, memory, allocation)
SUBLET_ENUM(CostGrouping, team, namespace_)
SUBLET_ENUM(CostKind, team, idle, driver, unattributed, gap)

struct CostLine {
  CostKind kind{};
  std::string name;  // Of a team. Empty for the pods that have none.
  Decimal gpu_hours;
  Money spread;  // The part of `cost` that came from other lines.
  Money cost;
};
SUBLET_RECORD(CostLine, kind, name, gpu_hours, spread, cost)

struct CostDay {
  std::string date;
  std::vector<CostLine> lines;  // Unrounded, and before any spreading.
};
SUBLET_RECORD(CostDay, date, lines)

struct PricedCards {
  std::string model;
  Money price_per_gpu_hour;
  int64_t gpus = 0;
  Decimal gpu_hours;
};
SUBLET_RECORD(PricedCards, model, price_per_gpu_hour, gpus, gpu_hours)

struct PodHolding {
  std::string namespace_, pod, team, engine;
  Decimal held_gib_hours, unused_gib_hours;
  Money held_cost, unused_cost;
};
SUBLET_RECORD(PodHolding, namespace_, pod, team, engine, held_gib_hours, unused_gib_hours,
              held_cost, unused_cost)

struct SampleGap {
  Time from, to;
  int64_t gpus =
      0;  // 0 where Prometheus has nothing before it or after it, so that none is priced.
};
SUBLET_RECORD(SampleGap, from, to, gpus)

struct Chargeback {
  Time from, to;
  CostBasis basis{};
  CostGrouping by{};
  std::string currency;
  int currency_decimals = 2;
  std::string rule;
  bool simulated = false;
  std::vector<CostLine> lines;
  Decimal gpu_hours;
  Money total;
  std::vector<PricedCards> cards;
  std::vector<CostDay> days;
  std::vector<PodHolding> unused, reserved_at_start, never_allocated;
  std::vector<SampleGap> gaps;
};
SUBLET_RECORD(Chargeback, from, to, basis, by, currency, currency_decimals, rule, simulated, lines,
              gpu_hours, total, cards, days, unused, reserved_at_start, never_allocated, gaps)

}  // namespace sublet::protocol
