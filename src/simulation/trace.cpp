#include "simulation/trace.hpp"

#include <cmath>

#include "base/csv_cells.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::simulation {
namespace {

SUBLET_ENUM(TraceEdge, fault_start, fault_end)

struct TraceType {
  std::optional<std::string> Class;
  std::optional<std::string> Desc;
};
SUBLET_RECORD(TraceType, Class, Desc)

struct TraceEvent {
  RawJson node_id;
  RawJson event_time;
  TraceEdge event_type{};
  std::optional<TraceType> fault_type;
};
SUBLET_RECORD(TraceEvent, node_id, event_time, event_type, fault_type)

Result<Duration> time_of(const TraceEvent& event) {
  const std::string& number = event.event_time.text;
  const double days = text::to_number(number).value_or(-1);
  if (days < 0 || days > 100'000)
    return invalid("event_time: {} is not a number of days from the start",
                   text::printable(number));
  return Duration(std::llround(days * 86'400'000));
}

}  // namespace

Result<std::vector<TracedFault>> read_trace(std::string_view document) {
  const auto events = TRY(json::parse<std::vector<TraceEvent>>(document));
  std::multimap<std::pair<Duration, TraceEdge>, size_t> in_order;
  for (size_t index = 0; index < events.size(); ++index)
    in_order.emplace(std::pair(TRY(about(fmt::format("[{}]", index), time_of(events[index]))),
                               events[index].event_type),
                     index);
  std::map<std::string, int64_t> numbers;
  std::multimap<std::tuple<int64_t, std::string, std::string>, size_t> open;
  std::vector<TracedFault> faults;
  for (const auto& [when, index] : in_order) {
    const TraceEvent& event = events[index];
    const TraceType type = event.fault_type.value_or(TraceType());
    const int64_t node = numbers.try_emplace(event.node_id.text, std::ssize(numbers)).first->second;
    const std::tuple key{node, csv::letters_of(type.Class.value_or("")),
                         csv::letters_of(type.Desc.value_or(""))};
    if (event.event_type == TraceEdge::fault_start) {
      open.emplace(key, faults.size());
      faults.push_back(
          {node, when.first, in_order.rbegin()->first.first, std::get<1>(key), std::get<2>(key)});
      continue;
    }
    const auto begun = open.lower_bound(key);
    if (begun == open.end() || begun->first != key)
      return invalid("[{}]: a fault ends on node {}, and none of its type has begun there", index,
                     text::printable(event.node_id.text));
    faults[begun->second].to = when.first;
    open.erase(begun);
  }
  return faults;
}

}  // namespace sublet::simulation
