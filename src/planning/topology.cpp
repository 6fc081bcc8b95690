#include "planning/topology.hpp"

#include "base/text.hpp"

namespace sublet::planning {
namespace {

using protocol::Closeness;
using protocol::GpuFacts;

int64_t distance(const GpuFacts& from, const GpuFacts& to) {
  constexpr std::array<std::string_view, 4> kPaths{"PIX", "PXB", "PHB", "NODE"};
  const int64_t apart = from.numa_node == to.numa_node ? 0 : 1;
  const std::string_view link = to.index >= 0 && to.index < std::ssize(from.links)
                                    ? std::string_view(from.links[to.index])
                                    : "";
  if (link.starts_with("NV"))
    return 2 * (32 - std::clamp<int64_t>(text::to_integer(link.substr(2)).value_or(1), 1, 32)) +
           apart;
  return 200 + 20 * (std::ranges::find(kPaths, link) - kPaths.begin() + apart);
}

std::string path_to(const protocol::Location& location, size_t switches) {
  std::string path = fmt::format("{}/{}", location.region, location.block.value_or(""));
  for (size_t tier = 0; tier < switches; ++tier) path += "/" + location.switches[tier];
  return path;
}

}  // namespace

// Grows a set from each GPU in turn, which is exact where GPUs lie in nested groups.
std::vector<size_t> closest_gpus(std::span<const GpuFacts* const> candidates, int64_t count) {
  const size_t size = candidates.size();
  std::vector<int64_t> distances(size * size);
  for (size_t each = 0; each < distances.size(); ++each)
    distances[each] = each / size == each % size
                          ? 0
                          : distance(*candidates[each / size], *candidates[each % size]);
  std::vector<size_t> best;
  std::pair<int64_t, int64_t> least;
  for (size_t seed = 0; seed < size; ++seed) {
    std::vector<size_t> chosen;
    std::vector<int64_t> from_chosen(size);
    int64_t inside = 0, outside = 0;
    for (size_t next = seed; std::ssize(chosen) < count;) {
      chosen.push_back(next);
      inside += std::exchange(from_chosen[next], INT64_MAX);
      outside = 0;
      for (size_t other = 0; other < size; ++other) {
        if (from_chosen[other] != INT64_MAX)
          outside += from_chosen[other] += distances[next * size + other];
      }
      next = std::ranges::min_element(from_chosen) - from_chosen.begin();
    }
    if (!best.empty() && std::pair(inside, -outside) >= least) continue;
    best = std::move(chosen);
    least = {inside, -outside};
  }
  std::ranges::sort(best);
  return best;
}

std::optional<std::string> domain_of(const protocol::Location& location, Closeness level) {
  if (level == Closeness::region) return location.region;
  if (level == Closeness::block && location.block) return path_to(location, 0);
  if (level == Closeness::switch_ && !location.switches.empty())
    return path_to(location, location.switches.size());
  if (level == Closeness::nvlink_domain && location.nvlink_domain)
    return location.region + ":" + *location.nvlink_domain;
  return std::nullopt;
}

std::vector<std::pair<int, std::string>> domains_of(const protocol::Location& location,
                                                    Closeness within) {
  constexpr int kBlock = 100;
  std::vector<std::pair<int, std::string>> domains;
  const auto widest = domain_of(location, within);
  if (!widest) return domains;
  const auto add = [&](int looseness, const std::optional<std::string>& key) {
    if (key) domains.emplace_back(looseness, *widest + " " + *key);
  };
  add(0, domain_of(location, Closeness::nvlink_domain));
  for (size_t up = 0; up < location.switches.size(); ++up)
    add(static_cast<int>(1 + up), path_to(location, location.switches.size() - up));
  add(kBlock, domain_of(location, Closeness::block));
  add(kBlock + 1, location.region);
  return domains;
}

}  // namespace sublet::planning
