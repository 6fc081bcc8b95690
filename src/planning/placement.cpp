#include "planning/placement.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace sublet::planning {
namespace {

// In the order in which they are checked.
enum class Obstacle { no_node, cuda, size, gpus, disk, ports, none };

int64_t disk_for(const NodeRoom& node, const Demand& demand) {
  return demand.disk_bytes.value_or(demand.gpus * node.usual_disk_bytes_per_gpu);
}

Obstacle obstacle(const NodeRoom& node, const Demand& demand) {
  if (demand.min_cuda && node.cuda < *demand.min_cuda) return Obstacle::cuda;
  if (node.gpus < demand.gpus) return Obstacle::size;
  if (std::ssize(node.free_gpus) < demand.gpus) return Obstacle::gpus;
  if (node.free_disk_bytes < disk_for(node, demand)) return Obstacle::disk;
  if (node.free_ports < demand.ports || node.free_addresses < 1) return Obstacle::ports;
  return Obstacle::none;
}

std::vector<std::string> choose_gpus(const NodeRoom& node, int64_t wanted) {
  std::map<int, int64_t> free_on;
  for (const FreeGpu& gpu : node.free_gpus) ++free_on[gpu.numa_node];
  // NUMA nodes that are enough come first, tightest first; then the others, largest first.
  const auto rank = [&](const FreeGpu& gpu) {
    const int64_t free = free_on[gpu.numa_node];
    return std::tuple(free < wanted, free < wanted ? -free : free, gpu.numa_node, gpu.index);
  };
  std::vector<FreeGpu> ranked = node.free_gpus;
  std::ranges::sort(ranked, {}, rank);
  std::vector<std::string> chosen;
  for (const FreeGpu& gpu : std::span(ranked).first(wanted)) chosen.push_back(gpu.uuid);
  return chosen;
}

std::unexpected<Error> refuse(std::span<const NodeRoom> nodes, const Demand& demand,
                              Obstacle furthest) {
  Version newest_cuda;
  int64_t largest = 0, most_free = 0;
  for (const NodeRoom& node : nodes) {
    newest_cuda = std::max(newest_cuda, node.cuda);
    if (obstacle(node, demand) == Obstacle::cuda) continue;
    largest = std::max(largest, node.gpus);
    most_free = std::max(most_free, std::ssize(node.free_gpus));
  }
  const std::string asked = text::count_of(demand.gpus, "GPU");
  const auto no_room = [](std::string_view why) {
    return fail(ErrorKind::conflict, "insufficient_capacity", "there is no room: {}", why);
  };
  switch (furthest) {
    case Obstacle::cuda:
      return fail(ErrorKind::conflict, "cuda_too_old",
                  "CUDA {} is needed, and the newest driver on offer supports {}; use an image "
                  "built for that",
                  *demand.min_cuda, newest_cuda);
    case Obstacle::size:
      return no_room(fmt::format("you asked for {}, and the largest node has {}", asked, largest));
    case Obstacle::gpus:
      return no_room(fmt::format("you asked for {}, and the most free on one node is {}; {}", asked,
                                 most_free,
                                 most_free > 0 ? "ask for fewer or try later" : "try again later"));
    case Obstacle::disk:
      return no_room(
          "the nodes with free GPUs have too little free disk; terminate any stopped leases that "
          "you no longer need, or try again later");
    case Obstacle::ports:
      return no_room("the nodes with free GPUs are out of ports or addresses; publish fewer ports");
    default:
      return no_room("no node with these GPUs is on sale now; try again later");
  }
}

}  // namespace

Result<Plan> place(std::span<const NodeRoom> nodes, const Demand& demand) {
  const NodeRoom* best = nullptr;
  Obstacle furthest = Obstacle::no_node;
  for (const NodeRoom& node : nodes) {
    const Obstacle met = obstacle(node, demand);
    furthest = std::max(furthest, met);
    if (met == Obstacle::none &&
        (best == nullptr || node.free_gpus.size() < best->free_gpus.size())) {
      best = &node;
    }
  }
  if (best == nullptr) return refuse(nodes, demand, furthest);
  return Plan{best->node, choose_gpus(*best, demand.gpus), disk_for(*best, demand)};
}

}  // namespace sublet::planning
