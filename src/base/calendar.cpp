#include "base/calendar.hpp"

#include "base/text.hpp"

namespace sublet {

namespace chrono = std::chrono;

int day_of_month(Time time) {
  return static_cast<int>((time - Month::of(time).begins()) / 24h) + 1;
}

Month Month::of(Time time) {
  const chrono::year_month_day date(chrono::floor<chrono::days>(time));
  return Month((12 * static_cast<int>(date.year())) +
               static_cast<int>(static_cast<unsigned>(date.month())) - 1);
}

Result<Month> Month::parse(std::string_view text) {
  const auto first = parse_time(fmt::format("{}-01", text));
  if (text.size() == 7 && first) return of(*first);
  return invalid("\"{}\" is not a month; write it like 2026-01", text::printable(text));
}

Time Month::begins() const {
  return chrono::sys_days(chrono::year(index_ / 12) / ((index_ % 12) + 1) / 1);
}

}  // namespace sublet
