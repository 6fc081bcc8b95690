#include "planning/placement.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace sublet::planning {
namespace {

// In the order in which they are checked.
enum class Obstacle { no_node, cuda, size, gpus, disk, ports, none };

int64_t disk_for(const NodeRoom& node, const Demand& demand) {
  return demand.disk_bytes.value_or(planning::disk_for(node.usual_disk_bytes_per_gpu, demand.gpus));
}

// How many cards it lies on, and how much of each it takes.
int64_t cards_of(const Demand& demand) { return std::max<int64_t>(demand.gpus.whole(), 1); }
int64_t eighths_of(const Demand& demand) { return demand.gpus.count / cards_of(demand); }

std::vector<FreeGpu> fitting(const NodeRoom& node, const Demand& demand) {
  std::vector<FreeGpu> gpus = node.free_gpus;
  std::erase_if(gpus, [&](const FreeGpu& gpu) { return !fit_share(gpu, eighths_of(demand)); });
  return gpus;
}

Obstacle obstacle(const NodeRoom& node, const Demand& demand) {
  if (demand.min_cuda && node.cuda < *demand.min_cuda) return Obstacle::cuda;
  if (node.gpus < cards_of(demand)) return Obstacle::size;
  if (std::ssize(fitting(node, demand)) < cards_of(demand)) return Obstacle::gpus;
  if (node.free_disk_bytes < disk_for(node, demand)) return Obstacle::disk;
  if (node.free_ports < demand.ports || node.free_addresses < 1) return Obstacle::ports;
  return Obstacle::none;
}

std::vector<FreeGpu> choose_gpus(const NodeRoom& node, const Demand& demand) {
  const int64_t wanted = cards_of(demand);
  std::vector<FreeGpu> ranked = fitting(node, demand);
  std::map<int, int64_t> free_on;
  for (const FreeGpu& gpu : ranked) ++free_on[gpu.numa_node];
  // NUMA nodes that are enough come first, tightest first; then the others, largest first.
  std::ranges::sort(ranked, {}, [&](const FreeGpu& gpu) {
    const int64_t free = free_on[gpu.numa_node];
    return std::tuple(gpu.free_eighths, free < wanted, free < wanted ? -free : free, gpu.numa_node,
                      gpu.index);
  });
  ranked.resize(wanted);
  return ranked;
}

// Lower is tighter.
std::pair<int64_t, size_t> slack_of(const NodeRoom& node, const Demand& demand) {
  return {choose_gpus(node, demand).front().free_eighths, node.free_gpus.size()};
}

// The largest request up to the one made that the node's GPUs could take.
Eighths most_free_on(const NodeRoom& node, Demand demand) {
  if (demand.gpus.whole() > 1) return Eighths::gpus(std::ssize(node.free_gpus));
  while (demand.gpus.count > 0 && fitting(node, demand).empty()) --demand.gpus.count;
  return demand.gpus;
}

std::unexpected<Error> refuse(std::span<const NodeRoom> nodes, const Demand& demand,
                              Obstacle furthest) {
  Version newest_cuda;
  int64_t largest = 0;
  Eighths most_free;
  for (const NodeRoom& node : nodes) {
    newest_cuda = std::max(newest_cuda, node.cuda);
    if (obstacle(node, demand) == Obstacle::cuda) continue;
    largest = std::max(largest, node.gpus);
    most_free = std::max(most_free, most_free_on(node, demand));
  }
  const std::string asked = demand.gpus.whole() == 0 ? fmt::format("{} of a GPU", demand.gpus)
                                                     : text::count_of(demand.gpus.whole(), "GPU");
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
      return no_room(
          fmt::format("you asked for {}, and the most free on one node is {}; {}", asked, most_free,
                      most_free.count > 0 ? "ask for fewer or try later" : "try again later"));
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

int64_t disk_for(int64_t bytes_per_gpu, Eighths gpus) {
  return std::max(bytes_per_gpu * gpus.count / Eighths::kPerGpu / kMiB, int64_t{256}) * kMiB;
}

Result<Plan> place(std::span<const NodeRoom> nodes, const Demand& demand) {
  const NodeRoom* best = nullptr;
  Obstacle furthest = Obstacle::no_node;
  for (const NodeRoom& node : nodes) {
    const Obstacle met = obstacle(node, demand);
    furthest = std::max(furthest, met);
    if (met == Obstacle::none &&
        (best == nullptr || slack_of(node, demand) < slack_of(*best, demand))) {
      best = &node;
    }
  }
  if (best == nullptr) return refuse(nodes, demand, furthest);
  Plan plan{.node = best->node, .disk_bytes = disk_for(*best, demand)};
  for (const FreeGpu& gpu : choose_gpus(*best, demand)) {
    plan.gpus.push_back(gpu.uuid);
    plan.first_eighth = fit_share(gpu, eighths_of(demand))->first_eighth;
  }
  return plan;
}

}  // namespace sublet::planning
