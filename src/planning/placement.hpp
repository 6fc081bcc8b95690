// Chooses where a lease goes: a pure function from a snapshot and a request to a plan.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "base/quantities.hpp"

namespace sublet::planning {

struct FreeGpu {
  std::string uuid;
  int numa_node = 0;
  int index = 0;
};

// A node on sale, counting only the GPUs of the model asked for.
struct NodeRoom {
  NodeId node;
  Version cuda;
  int64_t gpus = 0;
  std::vector<FreeGpu> free_gpus;
  int64_t free_disk_bytes = 0;
  int64_t usual_disk_bytes_per_gpu = 0;
  int64_t free_ports = 0;
  int64_t free_addresses = 0;
};

struct Demand {
  int64_t gpus = 1;
  std::optional<int64_t> disk_bytes;  // The node's usual amount unless given.
  int64_t ports = 1;
  std::optional<Version> min_cuda;
};

struct Plan {
  NodeId node;
  std::vector<std::string> gpus;
  int64_t disk_bytes = 0;
};

// Best fit: the node, and then the NUMA node, with the fewest free GPUs that are enough. A
// refusal names the constraint that stopped the node which came closest.
Result<Plan> place(std::span<const NodeRoom> nodes, const Demand& demand);

}  // namespace sublet::planning
