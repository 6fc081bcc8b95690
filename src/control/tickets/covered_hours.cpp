#include "control/tickets/covered_hours.hpp"

#include <absl/time/time.h>
#include <algorithm>
#include "base/text.hpp"

namespace sublet::control::tickets {
namespace {

using protocol::CoveredHours;

std::optional<int64_t> minute_of(std::string_view clock) {
  if (clock.size() != 5 || clock[2] != ':' ||
      clock.find_first_not_of("0123456789:") != std::string_view::npos)
    return std::nullopt;
  const auto hour = text::to_integer(clock.substr(0, 2)),
             minute = text::to_integer(clock.substr(3));
  if (!hour || !minute || *minute > 59 || *hour * 60 + *minute > 24 * 60) return std::nullopt;
  return *hour * 60 + *minute;
}

std::optional<absl::TimeZone> zone_of(const CoveredHours& hours) {
  absl::TimeZone zone;
  const std::string& name = hours.time_zone;
  // Abseil would take a path, or "localtime".
  const bool named =
      name.size() < 64 && text::is_word(name, "/_+-") && name[0] >= 'A' && name[0] <= 'Z';
  return named && absl::LoadTimeZone(name, &zone) ? std::optional(zone) : std::nullopt;
}

// Calls `visit` with each covered stretch from `from` on, until it returns false.
void each_stretch(const CoveredHours& hours, Time from,
                  const std::function<bool(Time begin, Time end)>& visit) {
  const absl::TimeZone zone = zone_of(hours).value_or(absl::UTCTimeZone());
  const auto at = [&](absl::CivilDay day, const std::string& clock) {
    return Time(Duration(
        absl::ToUnixMillis(absl::FromCivil(absl::CivilMinute(day) + *minute_of(clock), zone))));
  };
  for (absl::CivilDay day =
           absl::ToCivilDay(absl::FromUnixMillis(from.time_since_epoch().count()), zone);
       ; ++day) {
    if (std::ranges::count(hours.days, static_cast<protocol::Weekday>(absl::GetWeekday(day))) == 0)
      continue;
    const Time begin = std::max(at(day, hours.from), from), end = at(day, hours.to);
    if (begin < end && !visit(begin, end)) return;
  }
}

}  // namespace

Result<> check(const CoveredHours& hours) {
  if (hours.days.empty() || hours.days.size() > 7)
    return invalid("hours.days: choose one to seven");
  const auto from = minute_of(hours.from), to = minute_of(hours.to);
  if (!from) return invalid("hours.from: write it like 09:00");
  if (!to || *to < *from + 60)
    return invalid(
        "hours.to: write it like 17:00, at least an hour after `from` and no later than 24:00");
  if (!zone_of(hours))
    return invalid("hours.time_zone: \"{}\" is not known; write it like UTC or Europe/Berlin",
                   text::printable(hours.time_zone));
  return {};
}

Duration covered_between(const CoveredHours& hours, Time from, Time to) {
  Duration covered{};
  each_stretch(hours, from, [&](Time begin, Time end) {
    covered += std::max<Duration>(std::min(end, to) - begin, 0s);
    return end < to;
  });
  return covered;
}

Time after_covered(const CoveredHours& hours, Time from, Duration span) {
  Time due;
  each_stretch(hours, from, [&](Time begin, Time end) {
    due = begin + span;
    span -= end - begin;
    return due > end;
  });
  return due;
}

}  // namespace sublet::control::tickets
