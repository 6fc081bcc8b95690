// All that goes wrong in a simulation, and the staff who put it right.
#pragma once

#include "simulation/node.hpp"

namespace sublet::simulation {

class Mishaps {
 public:
  explicit Mishaps(World& world) : world_(world), dice_(world.dice.roll(INT64_MAX)) {}

  void begin();
  // Mends all that is still broken, at once.
  void mend_all();
  // The staff validate what they have mended, and resume the automation.
  void make_rounds();

 private:
  void keep_doing(Duration mean_gap, const std::function<void()>& mishap);
  void break_something();
  void replay(const TracedFault& fault);
  void injure(Node& node, const Injury& injury, Duration until_a_person_comes);
  bool is_mended(const NodeId& node, protocol::Component component,
                 const std::string& device) const;

  World& world_;
  Dice dice_;  // Its own, so that other settings meet the same faults.
};

}  // namespace sublet::simulation
