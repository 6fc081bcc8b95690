// Reads a record of real faults, in the format of InfiniteHBD's fault_trace.json.
#pragma once

#include "simulation/scenario.hpp"

namespace sublet::simulation {

// Nodes are numbered in the order in which they first fail. A fault with no end lasts to the last
// event, and an end with no fault is refused.
Result<std::vector<TracedFault>> read_trace(std::string_view document);

}  // namespace sublet::simulation
