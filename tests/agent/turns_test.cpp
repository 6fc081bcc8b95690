#include "agent/shares/turns.hpp"

#include <deque>
#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

using protocol::share::Grant;
using testing::DoubleNear;

// A card that gives 2 ms slices in turn, with tenants that behave as the shim does, on a made-up
// clock.
class SlicedCard {
 public:
  struct Tenant {
    LeaseId lease;
    Nanoseconds kernel;
    bool is_busy = true;
    Nanoseconds queued{}, done{};
    bool is_stopped = false;  // Just after it asked for the turn.
  };

  Tenant& add(int64_t eighths, Nanoseconds kernel, bool lends = true) {
    Tenant& tenant = tenants_.emplace_back(LeaseId::make(Time(), random_), kernel);
    turns.advance(now_);
    turns.add(tenant.lease, {.eighths = eighths, .lends_idle_time = lends});
    return tenant;
  }

  // Each tenant's part of the time, in percent.
  std::vector<double> run(Nanoseconds span) {
    for (Tenant& tenant : tenants_) tenant.done = 0ns;
    for (const Nanoseconds end = now_ + span; now_ < end; now_ += kTick) tick();
    std::vector<double> parts;
    parts.reserve(tenants_.size());
    for (const Tenant& tenant : tenants_) parts.push_back(100.0 * tenant.done / span);
    return parts;
  }

  Turns turns;

 private:
  static constexpr Nanoseconds kTick = 500us;

  void tick() {
    turns.advance(now_);
    for (Tenant& tenant : tenants_) {
      const bool may_launch = turns.grant_of(tenant.lease) != Grant::wait && !tenant.is_stopped;
      while (tenant.is_busy && may_launch &&
             tenant.queued < std::max<Nanoseconds>(4ms, tenant.kernel))
        tenant.queued += tenant.kernel;
      turns.set_activity(tenant.lease, tenant.queued > 0ns ? 1 : 0, tenant.is_busy && !may_launch);
    }
    turns.decide();
    for (size_t tried = 0;
         tried < tenants_.size() && (slice_left_ <= 0ns || tenants_[current_].queued <= 0ns);
         ++tried) {
      current_ = (current_ + 1) % tenants_.size();
      slice_left_ = 2ms;
    }
    const Nanoseconds step = std::min(kTick, tenants_[current_].queued);
    tenants_[current_].queued -= step;
    tenants_[current_].done += step;
    slice_left_ -= kTick;
  }

  SystemRandom random_;
  std::deque<Tenant> tenants_;
  Nanoseconds now_ = 1h, slice_left_{};
  size_t current_ = 0;
};

auto near(std::initializer_list<double> parts, double tolerance) {
  return testing::Pointwise(DoubleNear(tolerance), std::vector(parts));
}

TEST(Turns, AShareThatAsksForTheTurnAndNeverUsesItLeavesTheOthersTheirDue) {
  SlicedCard card;
  card.add(2, 1ms);
  card.add(6, 1ms).is_stopped = true;
  EXPECT_GE(card.run(10s).front(), 24);
}

TEST(Turns, S9EachShareIsWithinFivePointsInEverySecond) {
  SlicedCard card;
  card.add(1, 20ms);
  card.add(1, 50us);
  card.add(2, 5ms);
  card.add(4, 1ms);
  for (int second = 0; second < 10; ++second)
    EXPECT_THAT(card.run(1s), near({12.5, 12.5, 25, 50}, 5)) << second;
  EXPECT_THAT(card.run(10s), near({12.5, 12.5, 25, 50}, 1));
}

TEST(Turns, IdleTimeIsLentInProportionAndTakenBackAtOnce) {
  SlicedCard card;
  card.add(1, 1ms);
  card.add(2, 1ms);
  SlicedCard::Tenant& large = card.add(5, 1ms);
  large.is_busy = false;
  EXPECT_THAT(card.run(10s), near({33.3, 66.7, 0}, 1));
  // It has saved none of that time up.
  large.is_busy = true;
  EXPECT_THAT(card.run(1s), near({12.5, 25, 62.5}, 4));
}

TEST(Turns, AShareThatMayNotBorrowLeavesTheRestToOthersOrIdle) {
  SlicedCard card;
  const SlicedCard::Tenant& capped = card.add(2, 1ms, false);
  EXPECT_THAT(card.run(4s), near({25}, 1));
  EXPECT_NE(card.turns.grant_of(capped.lease), Grant::free);
  card.add(1, 1ms);
  EXPECT_THAT(card.run(4s), near({25, 75}, 2));
}

TEST(Turns, AShareRunsFreeOnlyWhileNobodyElseWantsTheCard) {
  SlicedCard card;
  const SlicedCard::Tenant& first = card.add(1, 1ms);
  SlicedCard::Tenant& second = card.add(1, 1ms);
  card.run(100ms);
  EXPECT_NE(card.turns.grant_of(first.lease), Grant::free);
  second.is_busy = false;
  card.run(300ms);
  EXPECT_EQ(card.turns.grant_of(first.lease), Grant::free);
  EXPECT_EQ(card.turns.grant_of(second.lease), Grant::wait);
}

TEST(Turns, AThrottledShareHasHalfItsTimeAndAFrozenOneNone) {
  SlicedCard card;
  const LeaseId cheat = card.add(4, 1ms).lease;
  card.add(4, 1ms);
  card.turns.restrain(cheat, Restraint::throttled);
  EXPECT_THAT(card.run(4s), near({25, 75}, 2));
  card.turns.restrain(cheat, Restraint::frozen);
  EXPECT_THAT(card.run(4s), near({0, 100}, 1));
}

TEST(Turns, AThrottledShareCannotKeepInStepWithNvmlsSamples) {
  SlicedCard card;
  SlicedCard::Tenant& punctual = card.add(1, 1ms);
  card.add(7, 1ms);
  // It works for a moment before each of 100 samples.
  const auto times_sampled = [&] {
    int times = 0;
    for (int sample = 0; sample < 100; ++sample) {
      punctual.is_busy = false;
      card.run(194ms);
      punctual.is_busy = true;
      card.run(4ms);
      times += card.run(2ms).front() > 50 ? 1 : 0;
    }
    return times;
  };
  EXPECT_GT(times_sampled(), 40);
  card.turns.restrain(punctual.lease, Restraint::throttled);
  EXPECT_LT(times_sampled(), 20);
}

TEST(Turns, WhatAShareIsDueDependsOnWhoElseWantsTheCard) {
  SlicedCard card;
  const LeaseId small = card.add(1, 1ms).lease;
  card.add(3, 1ms);
  card.add(4, 1ms).is_busy = false;
  card.run(4s);
  EXPECT_NEAR(card.turns.entitlement_of(small).fair / 1ms, 1000, 20);
}

}  // namespace

}  // namespace sublet::agent
