// Judges trials of an endpoint at growing batch sizes, and picks the size to use.
#pragma once

#include "base/decimal.hpp"
#include "base/shape.hpp"

namespace sublet::planning {

struct Attempt {
  std::optional<std::string> output;  // Empty if it failed.
  std::string error;
  Duration took{};
  std::optional<Duration> queued;
};

SUBLET_ENUM(TrialLimit, errors, latency, memory, quality, sample)

struct Trial {
  int64_t size = 0;
  int64_t completed = 0;
  int64_t errors = 0;
  std::optional<std::string> first_error;
  int64_t time_ms = 0;
  Decimal per_second;
  std::optional<int64_t> mean_queue_ms;
  std::optional<int64_t> p50_ms;
  std::optional<int64_t> p95_ms;
  std::optional<int64_t> p99_ms;
  std::optional<Percent> peak_memory;  // Of the engine's KV cache.
  Percent matching;                    // Outputs that are the baseline's.
  std::optional<bool> check_passed;
  std::optional<TrialLimit> limit;  // The first that it met.
};
SUBLET_RECORD(Trial, size, completed, errors, first_error, time_ms, per_second, mean_queue_ms,
              p50_ms, p95_ms, p99_ms, peak_memory, matching, check_passed, limit)

struct LengthGroup {
  int64_t least_bytes = 0;
  int64_t most_bytes = 0;
  int64_t inputs = 0;
  std::vector<Trial> trials;
  std::optional<TrialLimit> stopped_by;  // Null if the largest size was reached.
  std::optional<int64_t> recommended;
};
SUBLET_RECORD(LengthGroup, least_bytes, most_bytes, inputs, trials, stopped_by, recommended)

struct BatchPlan {
  std::vector<LengthGroup> groups;
  std::optional<int64_t> recommended;  // For all the groups together.
};
SUBLET_RECORD(BatchPlan, groups, recommended)

struct TrialTargets {
  Duration p95{};
  Percent least_matching = Percent::all();
  Percent most_memory{950'000};
};

// Indexes into `lengths`, shortest first. A group's longest is at most four times its shortest.
std::vector<std::vector<size_t>> group_by_length(std::span<const int64_t> lengths);

// `baseline` has an output for each attempt.
Trial measure(int64_t size, std::span<const Attempt> attempts, Duration took,
              std::span<const std::string> baseline);
std::optional<TrialLimit> limit_met_by(const Trial& trial, const TrialTargets& targets);
// Of those that met no limit, the smallest within a twentieth of the fastest.
std::optional<int64_t> size_to_use(std::span<const Trial> trials);

// Of a chat, a completion, a response or embeddings, without ids and times.
std::string output_in(std::string_view reply);
// Embeddings may differ in their last digits.
bool is_same_output(std::string_view first, std::string_view second);

}  // namespace sublet::planning
