// Simulated time and chance. All that happens comes from one seed, in one order.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "base/crypto.hpp"
#include "base/time.hpp"

namespace sublet::simulation {

// Only the engine is the library's, since its distributions differ between implementations.
class Dice final : public Random {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  std::string bytes(size_t count) override {
    std::string all(count, '\0');
    for (char& each : all) each = static_cast<char>(engine_());
    return all;
  }
  int64_t roll(int64_t sides) {
    return static_cast<int64_t>(engine_() % static_cast<uint64_t>(sides));
  }
  bool percent(int64_t chance) { return roll(100) < chance; }
  Duration between(Duration least, Duration most) {
    return least + Duration(roll((most - least).count() + 1));
  }
  // The wait for something that is as likely at any moment.
  Duration around(Duration mean) {
    constexpr int64_t kSteps = 1 << 30;
    return Duration(std::llround(-std::log(static_cast<double>(roll(kSteps) + 1) / kSteps) *
                                 static_cast<double>(mean.count())));
  }
  template <class List>
  auto& pick(List& list) {
    return list[roll(std::ssize(list))];
  }

 private:
  std::mt19937_64 engine_;
};

// Its time is the true one. The server's clock and each node's may be off from it.
class Agenda {
 public:
  explicit Agenda(Time start) : now_(start) {}

  Time now() const { return now_; }
  void at(Time time, std::function<void()> action) {
    due_.emplace(std::max(time, now_), std::move(action));
  }
  void after(Duration span, std::function<void()> action) { at(now_ + span, std::move(action)); }

  // Does the next thing, unless that is after `end`.
  bool step(Time end) {
    if (due_.empty() || due_.begin()->first > end) {
      now_ = std::max(now_, end);
      return false;
    }
    const auto next = due_.extract(due_.begin());
    now_ = next.key();
    next.mapped()();
    return true;
  }

 private:
  Time now_;
  std::multimap<Time, std::function<void()>> due_;  // Equal times keep their order.
};

}  // namespace sublet::simulation
