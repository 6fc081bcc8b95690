// The one formula that turns GPU time into money.
#pragma once

#include "base/money.hpp"
#include "base/quantities.hpp"

namespace sublet::planning {

// Within these bounds the arithmetic cannot overflow.
constexpr int64_t kMostSeconds = int64_t{100} * 366 * 86400;
constexpr Eighths kMostGpus = Eighths::gpus(10'000);
inline Money highest_price() { return *Money::parse("1000000000"); }

// Exact until it is rounded, once, to `decimals` places.
inline Money charge(Money price_per_gpu_hour, Eighths gpus, int64_t seconds,
                    int decimals = Money::kDecimals) {
  return price_per_gpu_hour.scaled(gpus.count * seconds, Eighths::kPerGpu * 3600, decimals);
}

}  // namespace sublet::planning
