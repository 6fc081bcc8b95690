// Keeps a foreman at work for each metal node. Each has a thread, because BMCs are slow.
#pragma once

#include <thread>

#include "base/wakeup.hpp"
#include "control/metal/rig.hpp"

namespace sublet::control::metal {

class Yard {
 public:
  explicit Yard(Works works) : works_(std::move(works)) {}
  Yard(const Yard&) = delete;
  Yard& operator=(const Yard&) = delete;
  ~Yard();

  // Starts those that are missing.
  Result<> muster();
  // Wakes the foreman whose node's topic it is, if any.
  void hear(std::string_view topic);

 private:
  struct Post {
    Wakeup due;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void work(const NodeId& node, Post& post, const std::stop_token& stop) const;

  const Works works_;
  std::mutex mutex_;
  std::map<std::string, Post, std::less<>> posts_;
};

}  // namespace sublet::control::metal
