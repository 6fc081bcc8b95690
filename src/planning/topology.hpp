// Distances between GPUs in a node, and between nodes in a fabric.
#pragma once

#include "protocol/fleet.hpp"

namespace sublet::planning {

// `count` of the candidates that are close to each other by NVLink, then PCIe, then NUMA. Among
// equals, those whose loss parts the rest least. Returns their places in `candidates`, ascending.
std::vector<size_t> closest_gpus(std::span<const protocol::GpuFacts* const> candidates,
                                 int64_t count);

// Nodes with equal keys share that. Empty if the operator has not said.
std::optional<std::string> domain_of(const protocol::Location& location, protocol::Closeness level);

// The domains that a node is in, each with its looseness: NVLink, each switch upwards from the
// leaf, block and region. None is wider than `within`.
std::vector<std::pair<int, std::string>> domains_of(const protocol::Location& location,
                                                    protocol::Closeness within);

}  // namespace sublet::planning
