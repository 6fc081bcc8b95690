// Joins a card's processes and MIG instances to the pods that hold it.
#pragma once

#include <set>

#include "agent/gpus/holders.hpp"
#include "agent/gpus/survey.hpp"
#include "protocol/attribution.hpp"

namespace sublet::agent {

struct Occupancy {
  protocol::CardReading reading;
  bool has_shares = false;
  // What is on it and belongs to none of its holders: "process 12", "instance 3".
  std::set<std::string> strangers;
};

Occupancy occupancy_of(const Card& card, std::span<const Holder> holders);

}  // namespace sublet::agent
