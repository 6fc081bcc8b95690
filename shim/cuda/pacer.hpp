// Holds launches back until the agent gives the share its turn, and keeps only a few milliseconds
// of work in flight, so that a turn can end on time. The agent measures the time; see turns.hpp
// there.
#pragma once

#include "../share.hpp"
#include "flights.hpp"

namespace shim::pacer {

extern constinit std::atomic<contract::Grant> grant;

// False if the launch need not be followed.
bool admit(Handle stream);
void launched(Handle stream, Flights::Kind kind, bool succeeded);

template <class Call>
inline Status launch(Handle stream, Handle work, uint64_t blocks, Call call) {
  if (grant.load(std::memory_order_relaxed) == contract::Grant::free || !admit(stream)) [[likely]]
    return call();
  const Status status = call();
  launched(stream, Flights::kind_of(work, blocks), status == kSuccess);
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

// The rest are for the shim's own thread.

// `link` is the agent's socket, or -1. `bell` is written to when `tend` is due sooner than it said.
void set_link(int link, int bell);
void set_grant(contract::Grant given);
// Follows the work in flight, and returns how soon to call again.
Nanoseconds tend();

}  // namespace shim::pacer
