// Percentiles, by nearest rank.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sublet::control::insights {

// With `beyond` more values that are larger than any. Empty if it falls among those.
std::optional<int64_t> percentile(std::vector<int64_t> values, int64_t percent, int64_t beyond = 0);

}  // namespace sublet::control::insights
