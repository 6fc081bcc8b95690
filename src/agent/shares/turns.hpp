// Whose turn it is on one card. It is given the time and told what each share is doing, and touches
// nothing else.
//
// One share at a time may launch. A share is charged for the time in which it has work on the card,
// and the card divides its time evenly among processes, so those that overlap divide the charge.
// The turn goes to whoever has been charged least for their size. The next share starts while the
// last one's work runs out, so the card does not idle and a share that never finishes blocks
// nobody.
#pragma once

#include <chrono>
#include <map>

#include "protocol/share_contract.hpp"
#include "protocol/shares.hpp"

namespace sublet::agent {

using Nanoseconds = std::chrono::nanoseconds;

// What the watchdog has done to a share.
enum class Restraint { none, throttled, frozen };

// Totals since the share was added. Neither rests on what the share says of itself.
struct Entitlement {
  Nanoseconds fair{};  // Its part of the time, beside the shares that wanted the card.
  Nanoseconds
      granted{};  // The time in which it had the turn. Zero for a share that may not borrow.
};

class Turns {
 public:
  void add(const LeaseId& lease, const protocol::Share& share);
  void remove(const LeaseId& lease);
  bool empty() const { return seats_.empty(); }

  // Call `advance` before these, and `decide` after.
  void set_activity(const LeaseId& lease, int running_processes, bool waiting);
  void restrain(const LeaseId& lease, Restraint restraint) {
    seats_.at(lease).restraint = restraint;
  }

  void advance(Nanoseconds now);
  // Returns how soon to decide again if nothing is heard meanwhile.
  Nanoseconds decide();

  protocol::share::Grant grant_of(const LeaseId& lease) const;
  Entitlement entitlement_of(const LeaseId& lease) const { return seats_.at(lease).entitlement; }

 private:
  struct Seat {
    bool is_active() const { return restraint != Restraint::frozen && (running > 0 || waiting); }
    bool is_capped() const { return !lends || restraint != Restraint::none; }
    bool must_wait() const { return is_shut_out || (is_capped() && out_of_credit); }
    bool is_eligible() const { return is_active() && !must_wait(); }

    int64_t eighths = 1;
    bool lends = false;
    Restraint restraint{};
    int running = 0;
    bool waiting = false;
    bool has_just_woken = false;
    Nanoseconds active_at = -1h;
    Nanoseconds spent{};   // Its charges, scaled as if it had the whole card.
    Nanoseconds credit{};  // For a share that is capped.
    bool out_of_credit = false;
    bool is_shut_out = false;
    Entitlement entitlement;
  };

  void charge(Seat& seat, Nanoseconds elapsed, Nanoseconds used) const;
  Nanoseconds fair_part(const Seat& seat, Nanoseconds elapsed) const;
  bool is_alone(const Seat& seat) const;

  std::map<LeaseId, Seat> seats_;
  Seat* holder_ = nullptr;
  Nanoseconds now_{}, held_since_{};
  Nanoseconds floor_{};  // The least `spent` of those in the running. It never falls.
};

}  // namespace sublet::agent
