// Whether, where and how many times a share fits on one GPU.
#pragma once

#include <bitset>

#include "protocol/shares.hpp"

namespace sublet::planning {

struct FreeGpu {
  int index = 0;  // Among its node's cards.
  int64_t free_eighths = Eighths::kPerGpu;
  // Under MIG a share is one of these, and lies on particular eighths.
  std::vector<protocol::MigProfile> mig_profiles;
  std::bitset<Eighths::kPerGpu> taken;
};

std::bitset<Eighths::kPerGpu> eighths_from(int first, int64_t count);

struct Fit {
  std::optional<int> first_eighth;
};

// Of a MIG instance's legal places, the one that leaves the most room for larger instances.
std::optional<Fit> fit_share(const FreeGpu& gpu, int64_t eighths);
int64_t count_fits(FreeGpu gpu, int64_t eighths);

// "the nearest sizes are 0.25 and 0.5", from ascending `sizes` in eighths.
std::string nearest_sizes(std::span<const int64_t> sizes, int64_t asked);

}  // namespace sublet::planning
