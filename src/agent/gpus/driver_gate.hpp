// A GPU cannot be reset while any process has the driver open, the agent's own children included.
// Each of those holds a pass, and a reset closes the gate.
#pragma once

#include <condition_variable>
#include <memory>

#include "base/time.hpp"

namespace sublet::agent {

class DriverGate {
 public:
  using Pass = std::shared_ptr<void>;

  // Waits while the gate is closed. Whoever keeps a pass for long gives it up when `is_closing`.
  [[nodiscard]] Pass enter() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closers_ == 0; });
    return count_in(passes_);
  }
  bool is_closing() const {
    const std::scoped_lock lock(mutex_);
    return closers_ > 0;
  }
  // Waits at most that long for the passes to be given up.
  [[nodiscard]] Pass close(Duration most) {
    std::unique_lock lock(mutex_);
    Pass closed = count_in(closers_);
    changed_.wait_for(lock, most, [&] { return passes_ == 0; });
    return closed;
  }

 private:
  Pass count_in(int& count) {
    ++count;
    return {nullptr, [this, &count](void*) {
              const std::scoped_lock lock(mutex_);
              --count;
              changed_.notify_all();
            }};
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  int passes_ = 0;
  int closers_ = 0;
};

}  // namespace sublet::agent
