// The process's launches that have not finished, each marked by an event. How long they will take
// is learnt from how long their like took before. One thread at a time may call, but for
// `expected_of`.
#pragma once

#include <array>
#include <bit>

#include "../containers.hpp"
#include "hooks.hpp"

namespace shim {

class Flights {
 public:
  static constexpr size_t kMost = 512;
  using Kind = uint16_t;
  // The grid's size only tells launches apart. What is charged is time.
  static Kind kind_of(Handle work, uint64_t blocks) {
    return static_cast<Kind>((key_of(work) + std::bit_width(blocks)) * 0x9E3779B97F4A7C15 >> 52);
  }
  // Tells one thread's own stream from another's.
  static uint64_t lane_of(Handle stream);

  Nanoseconds expected_of(Kind kind) const {
    const Nanoseconds mean = estimates_[kind].mean.load(std::memory_order_relaxed);
    return mean == 0 ? kFirstGuess : mean;
  }

  size_t count() const { return count_; }
  Nanoseconds expected() const { return expected_; }
  // When one last finished, or the first began.
  Nanoseconds moved_at() const { return moved_at_; }
  uint64_t oldest_lane() const { return flights_[0].lane; }

  // On the launching thread, straight after the launch. `before` is what was launched unmarked.
  void add(Handle stream, Kind kind, Nanoseconds before);
  // On a thread in relaxed capture mode.
  void land_finished();
  void destroy_events();

 private:
  static constexpr Nanoseconds kFirstGuess = kMillisecond;

  struct Event {
    Handle handle = nullptr, context = nullptr;
  };
  struct Flight {
    Event event;
    uint64_t lane = 0;
    Kind kind = 0;
    Nanoseconds own = 0, expected = 0;  // For the launch itself, and for all that the event marks.
    bool finished = false;
  };
  struct Estimate {
    std::atomic<Nanoseconds> mean = 0;
    int samples = 0;
  };

  Event event_for(Handle stream);
  void keep(Event event);
  Nanoseconds mark_finished();

  std::array<Flight, kMost> flights_;
  std::array<Event, kMost> spare_;
  std::array<Estimate, 4096> estimates_;
  size_t count_ = 0, spares_ = 0;
  Nanoseconds expected_ = 0, moved_at_ = 0;
};

}  // namespace shim
