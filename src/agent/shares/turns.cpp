#include "agent/shares/turns.hpp"

#include <algorithm>

namespace sublet::agent {
namespace {

using protocol::share::Grant;

constexpr int64_t kWhole = Eighths::kPerGpu;
constexpr Nanoseconds kTurn = 20ms;
// A share that wakes with less than its due cuts a turn short, but not below this.
constexpr Nanoseconds kShortestTurn = 1ms;
// Idle time is not saved up beyond this, and debt is not carried beyond that.
constexpr Nanoseconds kMostSaved = 40ms;
constexpr Nanoseconds kMostOwed = 2s;
// A capped share waits until it has this much, and saves for as long as the others' turns can take.
constexpr Nanoseconds kLeastCredit = 10ms;
constexpr Nanoseconds kSavesFor = 200ms;
// Once the others have been idle for this long, a share is no longer paced.
constexpr Nanoseconds kAloneAfter = 250ms;
// Every 200 ms, NVML puts the whole card's use down to the process that is on it at that instant,
// so a program that keeps in step with it looks like a cheat. A throttled share may launch only in
// its part of a cycle that is out of step. One that obeys is then seen no more than it is due.
constexpr Nanoseconds kThrottledCycle = 170ms;

}  // namespace

void Turns::add(const LeaseId& lease, const protocol::Share& share) {
  seats_.try_emplace(lease, Seat{.eighths = share.eighths,
                                 .lends = share.lends_idle_time,
                                 .spent = floor_,
                                 .credit = kLeastCredit});
}

void Turns::remove(const LeaseId& lease) {
  if (holder_ == &seats_.at(lease)) holder_ = nullptr;
  seats_.erase(lease);
}

void Turns::set_activity(const LeaseId& lease, int running_processes, bool waiting) {
  Seat& seat = seats_.at(lease);
  const bool was_active = seat.is_active();
  seat.running = running_processes;
  seat.waiting = waiting;
  seat.has_just_woken = seat.is_active() && (seat.has_just_woken || !was_active);
}

Nanoseconds Turns::fair_part(const Seat& seat, Nanoseconds elapsed) const {
  if (!seat.lends) return elapsed * seat.eighths / kWhole;
  int64_t left = kWhole, borrowers = seat.eighths;
  for (const auto& [lease, other] : seats_) {
    if (&other == &seat || !other.is_active()) continue;
    other.is_capped() ? left -= other.eighths : borrowers += other.eighths;
  }
  return elapsed * left * seat.eighths / (kWhole * borrowers);
}

void Turns::charge(Seat& seat, Nanoseconds elapsed, Nanoseconds used) const {
  seat.spent = std::clamp(seat.spent + used * kWhole / seat.eighths, floor_ - kMostSaved,
                          floor_ + kMostOwed * kWhole / seat.eighths);
  // A throttled share earns at half its rate, and so pays back what it took.
  const Nanoseconds earned =
      elapsed * seat.eighths / (seat.restraint == Restraint::none ? kWhole : 2 * kWhole);
  seat.credit = seat.is_capped() ? std::clamp(seat.credit + earned - used, -kMostOwed,
                                              kSavesFor * seat.eighths / kWhole)
                                 : kLeastCredit;
  seat.out_of_credit = seat.credit < (seat.out_of_credit ? kLeastCredit : 0ns);
}

void Turns::advance(Nanoseconds now) {
  const Nanoseconds elapsed = now - std::exchange(now_, now);
  int processes = 0;
  for (const auto& [lease, seat] : seats_) processes += seat.is_active() ? seat.running : 0;
  const auto used_by = [&](const Seat& seat) {
    if (processes > 0) return seat.is_active() ? elapsed * seat.running / processes : 0ns;
    // A share that keeps the card idle pays for it, or one that is stopped would keep it for ever.
    // It is given a moment to hear of its turn.
    return &seat == holder_ && seat.is_eligible() && now - held_since_ > kShortestTurn ? elapsed
                                                                                       : 0ns;
  };
  for (auto& [lease, seat] : seats_) {
    charge(seat, elapsed, used_by(seat));
    seat.is_shut_out = seat.restraint == Restraint::throttled &&
                       now % kThrottledCycle >= kThrottledCycle * seat.eighths / kWhole;
    // A share that runs free may not say that it is active.
    if (seat.is_active() || (&seat == holder_ && is_alone(seat))) seat.active_at = now;
    seat.entitlement.fair += fair_part(seat, elapsed);
    if (&seat == holder_ && seat.lends) seat.entitlement.granted += elapsed;
  }
}

Nanoseconds Turns::decide() {
  Seat* neediest = nullptr;
  bool is_calm = true;
  for (auto& [lease, seat] : seats_) {
    if (seat.is_eligible() && (neediest == nullptr || seat.spent < neediest->spent))
      neediest = &seat;
    is_calm &= (!seat.is_active() || is_alone(seat)) && seat.restraint != Restraint::throttled;
  }
  if (neediest != nullptr) {
    floor_ = std::max(floor_, neediest->spent);
    const bool is_over = holder_ == nullptr || !holder_->is_eligible() ||
                         now_ - held_since_ >= (neediest->has_just_woken ? kShortestTurn : kTurn);
    if (is_over && holder_ != neediest) {
      holder_ = neediest;
      held_since_ = now_;
    }
    holder_->has_just_woken = false;
  }
  return is_calm ? kAloneAfter : 1ms;
}

bool Turns::is_alone(const Seat& seat) const {
  return !seat.is_capped() && std::ranges::all_of(seats_, [&](const auto& other) {
    return &other.second == &seat ||
           (!other.second.is_active() && now_ - other.second.active_at >= kAloneAfter);
  });
}

Grant Turns::grant_of(const LeaseId& lease) const {
  const Seat& seat = seats_.at(lease);
  if (&seat != holder_ || seat.restraint == Restraint::frozen || seat.must_wait())
    return Grant::wait;
  return is_alone(seat) ? Grant::free : Grant::go;
}

}  // namespace sublet::agent
