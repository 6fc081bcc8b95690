#include "pacer.hpp"

#include <sys/eventfd.h>
#include <sys/socket.h>

namespace shim::pacer {
namespace {

using contract::Grant;

// Enough to keep the card busy while a turn is handed over.
constexpr Nanoseconds kInFlight = 4 * kMillisecond;
constexpr size_t kFewest = 2;
// With the card to itself: the most that a neighbour who wakes must then run beside.
constexpr Nanoseconds kInFlightAlone = 100 * kMillisecond;
// A pause this short, such as between a synchronisation and the next launch, keeps the turn.
constexpr Nanoseconds kGrace = 300 * kMicrosecond;
constexpr Nanoseconds kSoonest = 100 * kMicrosecond;

struct Pacer {
  bool has_room() const {
    const size_t begun = flights.count() + launching;
    const Nanoseconds most = grant == Grant::free ? kInFlightAlone : kInFlight;
    return begun < fewest || (flights.expected() < most && begun < Flights::kMost);
  }

  // One function's kernels may differ so much in length that their mean says little. If the card
  // ran dry while a launch was held back, more are let through from then on.
  void adapt_to(bool ran_dry) {
    if (!ran_dry && now() - adapted_at < kSecond / 4) return;
    fewest = std::clamp(ran_dry ? 2 * fewest : fewest - 1, kFewest, 8 * kFewest);
    adapted_at = now();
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
  int launching = 0, waiting = 0, suspensions = 0;
  bool running = false;
  std::atomic<bool> is_tended = false;
  size_t fewest = kFewest;  // Launches in flight, however long they are expected to take.
  Nanoseconds launched_at = 0, let_through_at = 0, adapted_at = 0;
  int link = 0, bell = 0;
  uint8_t told = 0;
};

constinit Pacer own;

}  // namespace

constinit std::atomic<Grant> grant = Grant::free;
constinit Flights flights;
constinit std::atomic<Nanoseconds> unmarked = 0;

bool admit(Handle stream) {
  if (!own.is_tended || is_capturing(stream)) {
    unmarked = 0;
    return false;
  }
  const Lock lock(own.mutex);
  ++own.waiting;
  while (own.is_tended && (grant == Grant::wait || !own.has_room())) {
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
  if (succeeded && own.suspensions == 0) flights.add(stream, kind, unmarked.exchange(0));
}

WithoutEvents::WithoutEvents() {
  const Lock lock(own.mutex);
  ++own.suspensions;
  flights.destroy_events();
}

WithoutEvents::~WithoutEvents() {
  const Lock lock(own.mutex);
  --own.suspensions;
}

void set_tended(bool tended) { own.is_tended = tended; }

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
  const bool was_held_back = own.waiting > 0 && grant == Grant::go && !own.has_room();
  flights.land_finished();
  own.adapt_to(was_held_back && flights.count() == 0);
  const Nanoseconds still_for = now() - std::max(flights.moved_at(), own.launched_at);
  const bool may_launch = grant != Grant::wait;
  if (flights.count() == 0 && own.launching == 0 &&
      (!may_launch ||
       (own.waiting == 0 && still_for > (grant == Grant::free ? kInFlightAlone : kGrace))))
    own.running = false;
  if (own.waiting > 0 && ((may_launch && own.has_room()) || now() - flights.moved_at() > kSecond))
    pthread_cond_broadcast(&own.changed);
  // A launch that has just been let go counts as running, or the turn would pass on at once.
  if (may_launch && own.waiting > 0) own.running = true;
  own.tell_agent();
  if (!own.running) return kSecond;
  // Soon after a launch has finished, since the few that are left may be much shorter than
  // expected.
  const auto queued = static_cast<Nanoseconds>(flights.count()) * 50 * kMicrosecond;
  const Nanoseconds pause = std::max(still_for, std::min(queued, flights.expected())) / 4;
  return grant == Grant::free ? std::clamp(pause, 5 * kSoonest, 5 * kMillisecond)
                              : std::clamp(pause, kSoonest, kMillisecond);
}

}  // namespace shim::pacer
