// Instants, spans and the clock that is passed to whatever needs the time.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet {

using namespace std::chrono_literals;
using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// RFC 3339 in UTC. Milliseconds appear only when there are some.
std::string format_time(Time time);
// RFC 3339 with any offset, or a bare date, which means midnight UTC.
Result<Time> parse_time(std::string_view text);
// A whole number and a unit: "500ms", "5s", "15m", "1h", "7d".
std::string format_duration(Duration span);
Result<Duration> parse_duration(std::string_view text);

// Time since an arbitrary point of this boot. It never steps, and stands still in suspend.
Duration monotonic_now();

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time now() const = 0;
};

class SystemClock final : public Clock {
 public:
  Time now() const override;
};

}  // namespace sublet
