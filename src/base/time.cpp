#include "base/time.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace sublet {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::pair<std::string_view, Duration>, 5> kTimeUnits{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr chrono::sys_days kFirstDay = chrono::year(0) / 1 / 1;
constexpr chrono::sys_days kLastDay = chrono::year(9999) / 12 / 31;

// Whether `text` has the form of `pattern`, in which 0 stands for any digit.
bool has_form(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char c, char wanted) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  });
}

int number(std::string_view digits, size_t at, size_t length) {
  return static_cast<int>(text::to_integer(digits.substr(at, length)).value_or(0));
}

// The time of day in UTC from "t12:34:56.789+01:00".
std::optional<Duration> parse_time_of_day(std::string_view text) {
  if (!has_form(text.substr(0, 9), "t00:00:00")) return std::nullopt;
  const int hours = number(text, 1, 2), minutes = number(text, 4, 2), seconds = number(text, 7, 2);
  if (hours > 23 || minutes > 59 || seconds > 60) return std::nullopt;
  Duration span = 1h * hours + 1min * minutes + 1s * seconds;
  text.remove_prefix(9);
  if (text.starts_with('.')) {
    const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
    if (end == 1) return std::nullopt;
    span += 1ms * number(std::string(text.substr(1, end - 1)) + "00", 0, 3);
    text.remove_prefix(end);
  }
  if (text == "z") return span;
  if (!has_form(text, "+00:00") && !has_form(text, "-00:00")) return std::nullopt;
  const Duration offset = 1h * number(text, 1, 2) + 1min * number(text, 4, 2);
  return text[0] == '+' ? span - offset : span + offset;
}

}  // namespace

std::string format_time(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  const auto millis = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     millis == 0 ? "" : fmt::format(".{:03}", millis));
}

Result<Time> parse_time(std::string_view text) {
  if (has_form(text.substr(0, 10), "0000-00-00")) {
    const auto date = chrono::year(number(text, 0, 4)) / number(text, 5, 2) / number(text, 8, 2);
    const auto span = text.size() == 10 ? 0ms : parse_time_of_day(text::lower(text.substr(10)));
    if (date.ok() && span) {
      // An offset or a leap second can lead to a year that four digits cannot write.
      const Time time = chrono::sys_days(date) + *span;
      if (time >= kFirstDay && time < kLastDay + 24h) return time;
    }
  }
  return invalid("\"{}\" is not a time; write it like 2026-01-31 or 2026-01-31T09:00:00Z",
                 text::printable(text));
}

std::string format_duration(Duration span) {
  const auto* unit =
      std::ranges::find_if(kTimeUnits, [&](auto& u) { return span % u.second == 0ms; });
  return fmt::format("{}{}", span / unit->second, span == 0ms ? "s" : unit->first);
}

Result<Duration> parse_duration(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = text::to_integer(text.substr(0, digits));
  for (const auto& [name, unit] : kTimeUnits) {
    if (count && text::trim(text.substr(digits)) == name && *count <= 36500 * 24h / unit) {
      return *count * unit;
    }
  }
  return invalid("\"{}\" is not a span of up to 100 years; write it like 30s, 15m, 12h or 7d",
                 text::printable(text));
}

Duration monotonic_now() {
  return chrono::floor<Duration>(chrono::steady_clock::now().time_since_epoch());
}

Time SystemClock::now() const { return chrono::floor<Duration>(chrono::system_clock::now()); }

}  // namespace sublet
