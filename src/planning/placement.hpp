// Chooses where a lease goes: a pure function from a snapshot and a request to a plan.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "base/quantities.hpp"
#include "planning/share_fit.hpp"

namespace sublet::planning {

// A node on sale, counting only the GPUs of the model and class asked for.
struct NodeRoom {
  NodeId node;
  Version cuda;
  int64_t gpus = 0;
  std::vector<FreeGpu> free_gpus;  // For a share, those that are partly free too.
  int64_t free_disk_bytes = 0;
  int64_t usual_disk_bytes_per_gpu = 0;
  int64_t free_ports = 0;
  int64_t free_addresses = 0;
};

struct Demand {
  Eighths gpus = Eighths::gpus(1);
  std::optional<int64_t> disk_bytes;  // The node's usual amount unless given.
  int64_t ports = 1;
  std::optional<Version> min_cuda;
};

struct Plan {
  NodeId node;
  std::vector<std::string> gpus;
  int64_t disk_bytes = 0;
  std::optional<int> first_eighth;
};

int64_t disk_for(int64_t bytes_per_gpu, Eighths gpus);

// Best fit: the node, and then the NUMA node, with the fewest free GPUs that are enough; for a
// share, first the GPU with the fewest free eighths that are. A refusal names the constraint that
// stopped the node which came closest.
Result<Plan> place(std::span<const NodeRoom> nodes, const Demand& demand);

}  // namespace sublet::planning
