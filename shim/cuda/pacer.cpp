#include "pacer.hpp"

#include <sys/eventfd.h>
#include <sys/socket.h>

namespace shim::pacer {
namespace {

using contract::Grant;

// Enough to keep the card busy while a turn is handed over.
constexpr Nanoseconds kInFlight = 4 * kMillisecond;
// A pause this short, such as between a synchronisation and the next launch, keeps the turn.
constexpr Nanoseconds kGrace = 300 * kMicrosecond;
constexpr Nanoseconds kSoonest = 100 * kMicrosecond;

struct Pacer {
  bool has_room() const {
    const size_t begun = flights.count() + launching;
    return begun < 2 || (flights.expected() < kInFlight && begun < Flights::kMost);
  }

  // A kernel may be waiting for one in another stream. Holding that back would hang them both.
  bool may_unblock(Handle stream) const {
    return flights.count() > 0 && Flights::lane_of(stream) != flights.oldest_lane() &&
           now() - std::max(flights.moved_at(), let_through_at) > kSecond;
  }

  void tell_agent() {
    const uint8_t activity = (running ? contract::kRunning : 0) |
                             (waiting > 0 && grant == Grant::wait ? contract::kWaiting : 0);
    const contract::Message message{.activity = activity};
    if (activity != told && send(link, &message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL) > 0)
      told = activity;
  }

  Mutex mutex;
  pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  Flights flights;
  int launching = 0, waiting = 0, suspensions = 0;
  bool running = false;
  Nanoseconds launched_at = 0, let_through_at = 0;
  int link = 0, bell = 0;
  uint8_t told = 0;
};

constinit Pacer own;

}  // namespace

constinit std::atomic<Grant> grant = Grant::free;

bool admit(Handle stream) {
  if (is_capturing(stream)) return false;
  const Lock lock(own.mutex);
  ++own.waiting;
  while (grant == Grant::wait || (grant == Grant::go && !own.has_room())) {
    if (own.may_unblock(stream)) {
      own.let_through_at = now();
      break;
    }
    own.tell_agent();
    pthread_cond_wait(&own.changed, &own.mutex.raw);
  }
  --own.waiting;
  ++own.launching;
  if (!std::exchange(own.running, true)) eventfd_write(own.bell, 1);
  own.tell_agent();
  return true;
}

void launched(Handle stream, Flights::Kind kind, bool succeeded) {
  const Lock lock(own.mutex);
  --own.launching;
  own.launched_at = now();
  if (succeeded && own.suspensions == 0) own.flights.add(stream, kind);
}

WithoutEvents::WithoutEvents() {
  const Lock lock(own.mutex);
  ++own.suspensions;
  own.flights.destroy_events();
}

WithoutEvents::~WithoutEvents() {
  const Lock lock(own.mutex);
  --own.suspensions;
}

void set_link(int link, int bell) {
  const Lock lock(own.mutex);
  own.link = link;
  own.bell = bell;
  own.told = 0;
}

void set_grant(Grant given) {
  const Lock lock(own.mutex);
  grant = given;
  pthread_cond_broadcast(&own.changed);
}

Nanoseconds tend() {
  const Lock lock(own.mutex);
  own.flights.land_finished();
  const Nanoseconds still_for = now() - std::max(own.flights.moved_at(), own.launched_at);
  const bool may_launch = grant != Grant::wait;
  if (own.flights.count() == 0 && own.launching == 0 &&
      (!may_launch || (own.waiting == 0 && still_for > kGrace)))
    own.running = false;
  if (own.waiting > 0 &&
      ((may_launch && own.has_room()) || now() - own.flights.moved_at() > kSecond))
    pthread_cond_broadcast(&own.changed);
  // A launch that has just been let go counts as running, or the turn would pass on at once.
  if (may_launch && own.waiting > 0) own.running = true;
  own.tell_agent();
  return own.running
             ? std::clamp(std::max(own.flights.expected(), still_for) / 8, kSoonest, kMillisecond)
             : kSecond;
}

}  // namespace shim::pacer
