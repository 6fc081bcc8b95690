#include "control/insights/percentile.hpp"

#include <algorithm>

namespace sublet::control::insights {

std::optional<int64_t> percentile(std::vector<int64_t> values, int64_t percent, int64_t beyond) {
  const int64_t rank = ((std::ssize(values) + beyond) * percent + 99) / 100;
  if (rank < 1 || rank > std::ssize(values)) return std::nullopt;
  std::ranges::nth_element(values, values.begin() + rank - 1);
  return values[rank - 1];
}

}  // namespace sublet::control::insights
