// The published formula for a node's reliability. docs/market.md explains it.
#pragma once

#include "protocol/suppliers.hpp"

namespace sublet::planning {

constexpr Duration kRecordLength = 30 * 24h;

struct TrackRecord {
  Duration up{};
  Duration down{};
  int64_t starts = 0;
  int64_t failed_starts = 0;
  int64_t dead_on_arrival = 0;
  std::optional<int64_t> latency_ms;
};

protocol::Reliability reliability_of(const TrackRecord& record);

}  // namespace sublet::planning
