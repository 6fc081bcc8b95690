#include "base/wording.hpp"

#include "base/text.hpp"

namespace sublet {

std::string in_words(Time time) {
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  const size_t month = static_cast<unsigned>(date.month()) - 1;
  return fmt::format("{} {} {}, {} UTC", static_cast<unsigned>(date.day()),
                     kMonths.substr(3 * month, 3), static_cast<int>(date.year()),
                     format_time(time).substr(11, 5));
}

std::string in_words(Duration span) {
  constexpr std::pair<const char*, Duration> kUnits[] = {
      {"day", 24h}, {"hour", 1h}, {"minute", 1min}, {"second", 1s}};
  for (const auto& [name, unit] : kUnits) {
    if (span % unit == 0ms) return text::count_of(span / unit, name);
  }
  return format_duration(span);
}

}  // namespace sublet
