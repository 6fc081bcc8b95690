// Days and months. All are UTC's, so no time zone or change of clocks can move one.
#pragma once

#include <string>

#include "base/time.hpp"

namespace sublet {

inline Time start_of_day(Time time) { return std::chrono::floor<std::chrono::days>(time); }
// "2026-01-31"
inline std::string format_date(Time time) { return format_time(time).substr(0, 10); }
int day_of_month(Time time);

// Weeks begin on Monday, and are counted from the one in which 1970 began.
constexpr Duration kWeek = 7 * 24h;
inline int64_t week_of(Time time) { return (time.time_since_epoch() + 3 * 24h) / kWeek; }
inline Time start_of_week(int64_t week) { return Time(kWeek * week - 3 * 24h); }

class Month {
 public:
  static constexpr std::string_view kFormat = "month";

  Month() = default;
  static Month of(Time time);
  // "2026-01"
  static Result<Month> parse(std::string_view text);
  std::string text() const { return format_time(begins()).substr(0, 7); }

  Time begins() const;
  Time ends() const { return plus(1).begins(); }  // Not included.
  Month plus(int months) const { return Month(index_ + months); }
  // The start of that day, or of the last if the month is shorter.
  Time day(int number) const { return std::min(begins() + 24h * (number - 1), ends() - 24h); }
  auto operator<=>(const Month&) const = default;

 private:
  explicit Month(int index) : index_(index) {}

  int index_ = 0;  // Counted from January of the year 0.
};

}  // namespace sublet
