// Holds launches back until the agent gives the share its turn, and keeps only a few milliseconds
// of work in flight, so that a turn can end on time. The agent measures the time; see turns.hpp
// there.
#pragma once

#include "../share.hpp"
#include "flights.hpp"

namespace shim::pacer {

extern constinit std::atomic<contract::Grant> grant;

// Reading a grant and an estimate is all that most launches cost a share that has the card to
// itself. It marks one launch in each 2 ms of work, so that its backlog is known when a neighbour
// wakes.
extern constinit Flights flights;
extern constinit std::atomic<Nanoseconds> unmarked;
constexpr Nanoseconds kMostUnmarked = 2 * kMillisecond;

// False if the launch is not to be marked.
bool admit(Handle stream);
void launched(Handle stream, Flights::Kind kind, bool succeeded);

template <class Call>
inline Status launch(Handle stream, Handle work, uint64_t blocks, Call call) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const Flights::Kind kind = Flights::kind_of(work, blocks);
  const Nanoseconds so_far = unmarked.load(kRelaxed) + flights.expected_of(kind);
  if (grant.load(kRelaxed) == contract::Grant::free && so_far < kMostUnmarked) [[likely]] {
    // Threads may lose each other's additions, which only delays a mark.
    unmarked.store(so_far, kRelaxed);
    return call();
  }
  if (!admit(stream)) return call();
  const Status status = call();
  launched(stream, kind, status == kSuccess);
  return status;
}

// While one of these lives the pacer has no events, so that a context can be destroyed.
class WithoutEvents {
 public:
  WithoutEvents();
  WithoutEvents(const WithoutEvents&) = delete;
  WithoutEvents& operator=(const WithoutEvents&) = delete;
  ~WithoutEvents();
};

// The rest are for the shim's own thread. Without it, as after a fork, launches go straight
// through.
void set_tended(bool tended);

// `link` is the agent's socket, or -1. `bell` is written to when `tend` is due sooner than it said.
void set_link(int link, int bell);
void set_grant(contract::Grant given);
// Follows the work in flight, and returns how soon to call again.
Nanoseconds tend();

}  // namespace shim::pacer
