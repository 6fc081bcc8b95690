#include "planning/batch_trial.hpp"

#include <cmath>
#include <numeric>

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::planning {
namespace {

constexpr int64_t kShortInput = 256;
constexpr double kSameDirection = 0.9999;

std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (json::Cursor each(list); each.next();) {
    const std::optional<double> number = text::to_number(each.value);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

bool is_same_vector(std::string_view first, std::string_view second) {
  const std::vector<double> one = numbers_in(first), other = numbers_in(second);
  if (one.empty() || one.size() != other.size()) return false;
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  return dot(one, other) >= kSameDirection * std::sqrt(dot(one, one) * dot(other, other));
}

}  // namespace

std::vector<std::vector<size_t>> group_by_length(std::span<const int64_t> lengths) {
  std::vector<size_t> order(lengths.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(lengths[index], index); });
  std::vector<std::vector<size_t>> groups;
  for (const size_t index : order) {
    if (groups.empty() ||
        lengths[index] > 4 * std::max(lengths[groups.back().front()], kShortInput))
      groups.emplace_back();
    groups.back().push_back(index);
  }
  return groups;
}

Trial measure(int64_t size, std::span<const Attempt> attempts, Duration took,
              std::span<const std::string> baseline) {
  Trial trial{.size = size, .time_ms = took.count()};
  std::vector<int64_t> times, waits;
  int64_t matching = 0;
  for (size_t index = 0; index < attempts.size(); ++index) {
    const Attempt& attempt = attempts[index];
    if (!attempt.output) {
      if (trial.errors++ == 0) trial.first_error = attempt.error;
      continue;
    }
    times.push_back(attempt.took.count());
    if (attempt.queued) waits.push_back(attempt.queued->count());
    matching += is_same_output(*attempt.output, baseline[index]) ? 1 : 0;
  }
  trial.completed = std::ssize(times);
  trial.per_second = Decimal::ratio(1000 * trial.completed, std::max<int64_t>(took.count(), 1), 2);
  trial.matching = Percent::between(matching, trial.completed);
  if (!waits.empty())
    trial.mean_queue_ms = std::reduce(waits.begin(), waits.end()) / std::ssize(waits);
  if (times.empty()) return trial;
  std::ranges::sort(times);
  const auto at = [&](size_t percent) { return times[((times.size() * percent) + 99) / 100 - 1]; };
  std::tie(trial.p50_ms, trial.p95_ms, trial.p99_ms) = std::tuple(at(50), at(95), at(99));
  return trial;
}

std::optional<TrialLimit> limit_met_by(const Trial& trial, const TrialTargets& targets) {
  if (trial.errors > 0) return TrialLimit::errors;
  if (trial.p95_ms > targets.p95.count()) return TrialLimit::latency;
  if (trial.peak_memory > targets.most_memory) return TrialLimit::memory;
  if (trial.matching < targets.least_matching || trial.check_passed == false)
    return TrialLimit::quality;
  return std::nullopt;
}

std::optional<int64_t> size_to_use(std::span<const Trial> trials) {
  Money fastest;
  for (const Trial& trial : trials)
    fastest = trial.limit ? fastest : std::max(fastest, trial.per_second.value);
  for (const Trial& trial : trials) {
    if (!trial.limit && trial.per_second.value >= fastest.scaled(95, 100)) return trial.size;
  }
  return std::nullopt;
}

std::string output_in(std::string_view reply) {
  std::string pieces;
  const auto add = [&](std::string_view value) {
    if (!value.empty()) pieces.append(pieces.empty() ? "" : ",").append(value);
  };
  for (json::Cursor choice(json::member_of(reply, "choices")); choice.next();) {
    const std::string_view message = json::member_of(choice.value, "message");
    add(json::member_of(choice.value, "text"));
    add(json::member_of(message, "content"));
    for (json::Cursor call(json::member_of(message, "tool_calls")); call.next();)
      add(json::member_of(call.value, "function"));
  }
  for (json::Cursor item(json::member_of(reply, "output")); item.next();) {
    add(json::member_of(item.value, "arguments"));
    for (json::Cursor part(json::member_of(item.value, "content")); part.next();)
      add(json::member_of(part.value, "text"));
  }
  for (json::Cursor item(json::member_of(reply, "data")); item.next();)
    add(json::member_of(item.value, "embedding"));
  return json::canonical("[" + pieces + "]").value_or(RawJson{"[]"}).text;
}

bool is_same_output(std::string_view first, std::string_view second) {
  json::Cursor one(first), other(second);
  while (one.next()) {
    if (!other.next() || (one.value != other.value && !is_same_vector(one.value, other.value)))
      return false;
  }
  return !other.next();
}

}  // namespace sublet::planning
