// Keeps a foreman at work for each metal node. Each has a thread, because BMCs are slow.
#pragma once

#include "base/posts.hpp"
#include "control/metal/rig.hpp"

namespace sublet::control::metal {

class Yard {
 public:
  explicit Yard(Works works) : works_(std::move(works)) {}

  // Starts those that are missing.
  Result<> muster();
  // Wakes the foreman whose node's topic it is, if any.
  void hear(std::string_view topic) { posts_.hear(topic); }

 private:
  void work(const NodeId& node, Wakeup& due, const std::stop_token& stop) const;

  const Works works_;
  Posts posts_;
};

}  // namespace sublet::control::metal
