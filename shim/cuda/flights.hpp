// The process's launches that have not finished, each followed by an event. How long they will take
// is learnt from how long their like took before. One thread at a time may call.
#pragma once

#include <array>

#include "../containers.hpp"
#include "hooks.hpp"

namespace shim {

class Flights {
 public:
  static constexpr size_t kMost = 512;
  using Kind = uint16_t;
  static Kind kind_of(Handle work, uint64_t blocks);
  // Tells one thread's own stream from another's.
  static uint64_t lane_of(Handle stream);

  size_t count() const { return count_; }
  Nanoseconds expected() const { return expected_; }
  // When one last finished, or the first began.
  Nanoseconds moved_at() const { return moved_at_; }
  uint64_t oldest_lane() const { return flights_[0].lane; }

  // On the launching thread, straight after the launch.
  void add(Handle stream, Kind kind);
  // On a thread in relaxed capture mode.
  void land_finished();
  void destroy_events();

 private:
  struct Event {
    Handle handle = nullptr, context = nullptr;
  };
  struct Flight {
    Event event;
    uint64_t lane = 0;
    Kind kind = 0;
    Nanoseconds expected = 0;
    bool finished = false;
  };
  struct Estimate {
    Nanoseconds mean = 0;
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
