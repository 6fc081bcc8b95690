// Spans added up by week, GPU model and region, so that a year of them is quick to read.
#pragma once

#include <map>

#include "control/capacity/spans.hpp"

namespace sublet::control::capacity {

// In eighth-milliseconds.
struct SupplyTime {
  SupplyTime& operator+=(const SupplyTime& more);

  int64_t offered = 0;  // Healthy, and on sale or with a customer.
  int64_t sold = 0;
  int64_t own = 0;  // The operator's, in any state.
  int64_t own_sold = 0;
};

struct Segment {
  auto operator<=>(const Segment&) const = default;

  int64_t week = 0;
  std::string model;
  std::string region;
};

// Of spans that have just ended. Needs the node's lock.
Result<> add_to_weeks(Tx& tx, const NodeId& node, std::span<const Span> ended);
// Both weeks are included, and so are the spans that are still open.
Result<std::map<Segment, SupplyTime>> supply_between(Tx& tx, int64_t first_week, int64_t last_week);

}  // namespace sublet::control::capacity
