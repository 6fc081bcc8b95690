// Does for one metal node what an agent does for any other. All that it knows is in the database,
// so a new one takes over at any point.
#pragma once

#include "control/metal/shift.hpp"

namespace sublet::control::metal {

class Foreman {
 public:
  enum class Next { at_once, later, never };

  Foreman(const Works& works, NodeId node, const std::stop_token& stop = {})
      : works_(works), node_(std::move(node)), stop_(stop), rig_(works, stop) {}

  Result<Next> take_a_turn();

 private:
  Result<std::optional<Shift>> begin_shift(Tx& tx);
  void work(Shift& shift);
  void put_up_with(Shift& shift, const Error& error);
  Result<> file(Tx& tx, const Shift& shift) const;

  const Works& works_;
  NodeId node_;
  std::stop_token stop_;
  Rig rig_;
  int64_t round_ = 0;
};

}  // namespace sublet::control::metal
