#include "planning/reliability.hpp"

#include <algorithm>

namespace sublet::planning {

// A node begins as if it had had a day and 20 starts at 95%, so that its first hour decides little.
protocol::Reliability reliability_of(const TrackRecord& record) {
  constexpr Duration kDay = 24h;
  const int64_t slowness = std::clamp<int64_t>(record.latency_ms.value_or(0), 200, 2000) - 200;
  protocol::Reliability found{
      .uptime = Percent::between((record.up + kDay * 19 / 20).count(),
                                 (record.up + record.down + kDay).count()),
      .starts = Percent::between(record.starts + 19, record.starts + record.failed_starts + 20),
      .hardware =
          Percent::between(record.starts + 20, record.starts + 20 + (3 * record.dead_on_arrival)),
      .latency = Percent::between(18'000 - slowness, 18'000),
      .latency_ms = record.latency_ms};
  found.score = Percent::all();
  for (const Percent part : {found.uptime, found.starts, found.hardware, found.latency})
    found.score.millionths = found.score.millionths * part.millionths / Percent::kWhole;
  return found;
}

}  // namespace sublet::planning
