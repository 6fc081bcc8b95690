// Divides the host's CPUs and RAM among its GPUs, each taking from its own NUMA node.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "agent/gpus/survey.hpp"

namespace sublet::agent {

struct NumaNode {
  std::vector<int> cpus;  // The threads of one core stand together.
  int64_t memory_bytes = 0;
};
using HostTopology = std::map<int, NumaNode>;

// `system` is /sys/devices/system.
HostTopology read_topology(const host::Path& system);

// False if some GPU's NUMA node is unknown here or has no CPU or RAM. The whole host is then
// divided as one.
bool is_numa_local(const HostTopology& host, std::span<const Card> cards);

// Fills in each card's `cpus`, `cpu_millis` and `host_memory_bytes`.
void divide_host(const HostTopology& host, int percent_of_memory, std::span<Card> cards);

}  // namespace sublet::agent
