// Lets one thread sleep until another has work for it, or until it should stop.
#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

#include "base/time.hpp"

namespace sublet {

class Wakeup {
 public:
  // A signal that arrives while nobody waits ends the next wait at once.
  void signal() {
    const std::scoped_lock lock(mutex_);
    signalled_ = true;
    changed_.notify_all();
  }

  void wait(const std::stop_token& stop, Duration most) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, most, [&] { return std::exchange(signalled_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool signalled_ = false;
};

inline void pause_for(const std::stop_token& stop, Duration span) { Wakeup().wait(stop, span); }

}  // namespace sublet
