#include "cli/chargeback/roll_ups.hpp"

#include "base/calendar.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::cli {
namespace {

using protocol::RollUp;

// For samples that are still on their way to a remote store.
constexpr Duration kSettling = 15min;

Duration sampled_time(const RollUp& day) {
  Duration all{};
  for (const protocol::CardTime& card : day.cards) {
    for (const auto& [from, to] : card.sampled) all += to - from;
  }
  return all;
}

Result<> check_roll_up(const RollUp& kept, Time day) {
  constexpr int64_t kMost = 2 * 24h / 1us;
  bool is_sound = kept.from == day && kept.to == day + 24h;
  const auto check_times = [&](std::initializer_list<int64_t> times) {
    for (const int64_t micros : times) is_sound &= micros >= 0 && micros <= kMost;
  };
  for (const protocol::CardTime& card : kept.cards) {
    for (Time reached = day; const auto& [from, to] : card.sampled)
      is_sound &= std::exchange(reached, to) <= from && from < to && to <= kept.to;
    check_times({card.idle_us, card.driver_us, card.unattributed_us, card.unallocated_us,
                 card.unknown_allocation_us});
    for (const protocol::PodTime& pod : card.pods)
      check_times({pod.held_us, pod.unused_us, pod.allocated_us});
  }
  return is_sound ? Result<>()
                  : invalid("its times do not lie within the day that it is named for");
}

Result<RollUp> read_roll_up(const host::Path& file, Time day, const std::string& selector) {
  const std::string text = text::from_saved_file(TRY(host::read_file(file)));
  if (json::as_integer(json::member_of(text, "format")) > RollUp::kFormatVersion)
    return invalid("a newer Sublet wrote it; use that version");
  RollUp kept = TRY(json::parse<RollUp>(text));
  TRY(check_roll_up(kept, day));
  if (kept.selector != selector)
    return invalid("it was made with --selector '{}'; give each selector a folder of its own",
                   text::printable(kept.selector));
  return kept;
}

}  // namespace

Result<std::vector<RollUp>> RollUpSource::gather(Time from, Time to, Time now) {
  std::vector<RollUp> days;
  if (folder && prometheus && !host::exists(*folder)) TRY(host::make_folder(*folder, 0755));
  if (folder && !host::exists(*folder))
    return invalid("--roll-ups: there is no folder {}", folder->native());
  for (Time begin = from; begin < to; begin = start_of_day(begin) + 24h) {
    const Time end = std::min(to, start_of_day(begin) + 24h);
    const bool is_keepable = folder && end - begin == 24h && end + kSettling <= now;
    const host::Path file = folder.value_or("") / (format_date(begin) + ".json");
    RollUp& day = days.emplace_back(RollUp{.from = begin, .to = end});
    const bool is_kept = is_keepable && host::exists(file);
    if (is_kept) day = TRY(about(file.native(), read_roll_up(file, begin, selector)));
    if (!prometheus || (is_kept && !refreshes)) continue;
    RollUp fresh = TRY(about(format_date(begin), roll_up(*prometheus, begin, end, step, selector)));
    if (sampled_time(fresh) <= sampled_time(day)) continue;
    day = std::move(fresh);
    if (is_keepable) TRY(host::write_file(file, json::print(day), {.mode = 0644}));
  }
  return days;
}

}  // namespace sublet::cli
