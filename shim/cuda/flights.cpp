#include "flights.hpp"

namespace shim {
namespace {

constexpr Nanoseconds kLeast = 4 * kMicrosecond;
// An estimate is the mean of about this many of the latest samples.
constexpr int kMemory = 32;

}  // namespace

uint64_t Flights::lane_of(Handle stream) {
  return key_of(stream) == kPerThreadStream ? pthread_self() : key_of(stream);
}

// An event must belong to its stream's context, which need not be the current one.
Flights::Event Flights::event_for(Handle stream) {
  Event event;
  if (real::cuStreamGetCtx(stream, &event.context) != kSuccess) return {};
  for (size_t i = spares_; i-- > 0;) {
    if (spare_[i].context == event.context) return std::exchange(spare_[i], spare_[--spares_]);
  }
  if (real::cuCtxPushCurrent_v2(event.context) != kSuccess) return {};
  if (real::cuEventCreate(&event.handle, kEventWithoutTiming) != kSuccess) event.handle = nullptr;
  Handle popped = nullptr;
  real::cuCtxPopCurrent_v2(&popped);
  return event;
}

void Flights::keep(Event event) {
  if (spares_ < kMost) {
    spare_[spares_++] = event;
  } else {
    real::cuEventDestroy_v2(event.handle);
  }
}

void Flights::add(Handle stream, Kind kind, Nanoseconds before) {
  const Event event = count_ < kMost ? event_for(stream) : Event();
  if (event.handle == nullptr) return;
  if (real::cuEventRecord(event.handle, stream) != kSuccess) return keep(event);
  if (count_ == 0) moved_at_ = now();
  const Nanoseconds own = expected_of(kind);
  flights_[count_++] = {event, lane_of(stream), kind, own, own + before};
  expected_ += own + before;
}

// Returns how long those that have finished were expected to take.
Nanoseconds Flights::mark_finished() {
  std::array<uint64_t, 32> unfinished{};
  auto* end = unfinished.begin();
  Nanoseconds expected = 0;
  for (Flight& flight : std::span(flights_.data(), count_)) {
    // A stream's work finishes in order.
    if (std::find(unfinished.begin(), end, flight.lane) != end) continue;
    flight.finished = real::cuEventQuery(flight.event.handle) != kNotReady;
    if (flight.finished) {
      expected += flight.expected;
    } else if (end != unfinished.end()) {
      *end++ = flight.lane;
    }
  }
  return expected;
}

void Flights::land_finished() {
  const Nanoseconds expected = mark_finished();
  if (expected == 0) return;
  const Nanoseconds before = std::exchange(moved_at_, now());
  const double slowness = static_cast<double>(moved_at_ - before) / static_cast<double>(expected);
  size_t left = 0;
  for (const Flight& flight : std::span(flights_.data(), count_)) {
    if (!flight.finished) {
      flights_[left++] = flight;
      continue;
    }
    Estimate& estimate = estimates_[flight.kind];
    estimate.samples = std::min(estimate.samples + 1, kMemory);
    const auto took = static_cast<Nanoseconds>(static_cast<double>(flight.own) * slowness);
    estimate.mean = std::max(estimate.mean + (took - estimate.mean) / estimate.samples, kLeast);
    keep(flight.event);
  }
  count_ = left;
  expected_ -= expected;
}

void Flights::destroy_events() {
  while (count_ > 0) real::cuEventDestroy_v2(flights_[--count_].event.handle);
  while (spares_ > 0) real::cuEventDestroy_v2(spare_[--spares_].handle);
  expected_ = 0;
}

}  // namespace shim
