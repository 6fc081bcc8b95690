#include "rivals.hpp"

#include <cmath>
#include <numeric>

namespace sublet::bench {
namespace {

using planning::kWholeCard;
using planning::Request;
using planning::Space;

bool fits(const Space& node, const Request& request) {
  return node.host.cpu_millis >= request.host.cpu_millis &&
         node.host.memory_bytes >= request.host.memory_bytes &&
         std::ranges::count_if(node.cards, [&](int free) { return free >= request.millis; }) >=
             request.cards &&
         (request.models.empty() || std::ranges::count(request.models, node.model) > 0);
}

double free_gpu(const Space& node) {
  return std::accumulate(node.cards.begin(), node.cards.end(), 0);
}

// Takes it from the first cards that have `level` free.
void take(Space& node, const Request& request, int level) {
  node.host.cpu_millis -= request.host.cpu_millis;
  node.host.memory_bytes -= request.host.memory_bytes;
  for (int left = request.cards; int& free : node.cards) {
    if (free == level && left-- > 0) free -= request.millis;
  }
}

}  // namespace

Rival::Rival(std::vector<Space> nodes, std::span<const Request> trace) : nodes_(std::move(nodes)) {
  std::map<Request, double> counts;
  for (Request request : trace) {
    request.host.memory_bytes = 0;
    ++counts[request];
  }
  std::multimap<double, Request, std::greater<>> commonest;
  for (const auto& [request, count] : counts) commonest.emplace(count, request);
  double covered = 0;
  for (const auto& [count, request] : commonest) {
    if (covered >= 0.95 * static_cast<double>(trace.size())) break;
    typical_.emplace_back(request, count);
    covered += count;
  }
  for (auto& [request, weight] : typical_) weight /= covered;
  fragmentations_.reserve(nodes_.size());
  for (const Space& node : nodes_) fragmentations_.push_back(fragmentation(node));
}

double Rival::fragmentation(const Space& node) const {
  const double all = free_gpu(node);
  double sum = 0;
  for (const auto& [request, weight] : typical_) {
    if (request.cards == 0 || !fits(node, request)) {
      sum += weight * all;
      continue;
    }
    for (const int free : node.cards) sum += free < request.millis ? weight * free : 0;
  }
  return sum;
}

bool Rival::place(const Request& request) {
  struct Best {
    double score = -1;
    size_t node = 0;
    int level = 0;
  } best;
  Space after;
  std::vector<int> levels;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    const Space& node = nodes_[index];
    if (!fits(node, request)) continue;
    levels = request.cards == 0 ? std::vector{kWholeCard} : node.cards;
    std::erase_if(levels, [&](int free) { return free < request.millis; });
    std::ranges::sort(levels);
    levels.erase(std::ranges::unique(levels).begin(), levels.end());
    // Best fit looks only at the tightest card.
    for (const int level : std::span(levels).first(typical_.empty() ? 1 : levels.size())) {
      take(after = node, request, level);
      const double score = std::floor(
          100 * (typical_.empty()
                     ? 1 - (0.5 * static_cast<double>(after.host.cpu_millis) / 128'000) -
                           (0.5 * free_gpu(after) / 8000)
                     : 1 / (1 + std::exp((fragmentation(after) - fragmentations_[index]) / 1000))));
      if (score > best.score) best = {score, index, level};
    }
  }
  if (best.score < 0) return false;
  take(nodes_[best.node], request, best.level);
  if (!typical_.empty()) fragmentations_[best.node] = fragmentation(nodes_[best.node]);
  return true;
}

}  // namespace sublet::bench
