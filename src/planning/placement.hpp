// Chooses where a lease goes: a pure function from a snapshot and a request to a plan.
#pragma once

#include "planning/eviction.hpp"
#include "planning/packer.hpp"

namespace sublet::planning {

// How a demand would lie on one node.
struct Opening {
  const Room* room = nullptr;
  double cost = 0;
  Victims victims;
  std::vector<int> cards;  // Any of these will do. A share has exactly one.
  std::optional<int> first_eighth;
  int64_t disk_bytes = 0;
  int64_t displaced_bid = 0;  // The highest among its victims.
};

// What the packer learns from an order. CPU and RAM come with the GPUs, so they cannot be stranded.
Request request_of(const Demand& demand);

// Empty if it has an obstacle there.
std::optional<Opening> opening_on(const Room& room, const Demand& demand, Packer& packer,
                                  const Victims& already = {});

// An opening on each of `demand.nodes` nodes, in the order of their ranks, or none at all. It takes
// the lowest bids, then the fewest victims, then the tightest domain, then the least waste.
std::vector<Opening> place(std::span<const Room> rooms, const Demand& demand, Packer& packer);

}  // namespace sublet::planning
