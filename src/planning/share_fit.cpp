#include "planning/share_fit.hpp"

#include <algorithm>

namespace sublet::planning {
namespace {

using Slots = std::bitset<Eighths::kPerGpu>;

// Grows faster than an instance's size, so that one large place outweighs two small ones.
int64_t room_left(const FreeGpu& gpu, Slots taken) {
  int64_t room = 0;
  for (const protocol::MigProfile& profile : gpu.mig_profiles) {
    for (const int start : profile.starts) {
      if ((taken & eighths_from(start, profile.eighths)).none())
        room += profile.eighths * profile.eighths;
    }
  }
  return room;
}

}  // namespace

Slots eighths_from(int first, int64_t count) { return Slots((1U << count) - 1) << first; }

std::optional<Fit> fit_share(const FreeGpu& gpu, int64_t eighths) {
  if (gpu.free_eighths < eighths) return std::nullopt;
  if (gpu.mig_profiles.empty()) return Fit();
  const auto profile = std::ranges::find(gpu.mig_profiles, eighths, &protocol::MigProfile::eighths);
  if (profile == gpu.mig_profiles.end()) return std::nullopt;
  std::optional<Fit> best;
  int64_t most = -1;
  for (const int start : profile->starts) {
    const Slots wanted = eighths_from(start, eighths);
    const int64_t room = room_left(gpu, gpu.taken | wanted);
    if ((gpu.taken & wanted).any() || room <= most) continue;
    most = room;
    best = Fit{start};
  }
  return best;
}

int64_t count_fits(FreeGpu gpu, int64_t eighths) {
  for (int64_t count = 0;; ++count) {
    const auto fit = fit_share(gpu, eighths);
    if (!fit) return count;
    gpu.free_eighths -= eighths;
    gpu.taken |= eighths_from(fit->first_eighth.value_or(0), eighths);
  }
}

std::string nearest_sizes(std::span<const int64_t> sizes, int64_t asked) {
  const auto above = std::ranges::upper_bound(sizes, asked);
  if (above == sizes.begin() || above == sizes.end()) {
    return fmt::format("the nearest size is {}",
                       Eighths{above == sizes.end() ? sizes.back() : *above});
  }
  return fmt::format("the nearest sizes are {} and {}", Eighths{above[-1]}, Eighths{*above});
}

}  // namespace sublet::planning
