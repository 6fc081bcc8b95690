#include "planning/gpu_models.hpp"

#include "base/text.hpp"

namespace sublet::planning {
namespace {

std::string spaced(std::string_view name) {
  std::string plain = text::lower(name);
  std::ranges::replace(plain, '-', ' ');
  return plain;
}

}  // namespace

bool is_model(std::string_view wanted, std::string_view gpu_name) {
  const std::string needed = spaced(wanted), name = spaced(gpu_name);
  const auto have = text::words(name);
  return std::ranges::all_of(text::words(needed), [&](std::string_view word) {
    return std::ranges::count(have, word) > 0;
  });
}

std::optional<int64_t> rated_bandwidth(std::string_view gpu_name) {
  // The first that matches. Where a name covers several boards, it has the slowest's figure.
  constexpr std::pair<std::string_view, int64_t> kRatings[] = {
      {"B200", 7700},        {"H200", 4800},      {"H100 NVL", 3900}, {"H100 HBM3", 3350},
      {"H100", 2000},        {"A100 80GB", 1935}, {"A100", 1555},     {"L40S", 864},
      {"L40", 864},          {"L4", 300},         {"A40", 696},       {"A10", 600},
      {"V100", 900},         {"T4", 300},         {"RTX 5090", 1792}, {"RTX 4090", 1008},
      {"RTX 6000 Ada", 960}, {"RTX A6000", 768}};
  for (const auto& [model, rating] : kRatings) {
    if (is_model(model, gpu_name)) return rating;
  }
  return std::nullopt;
}

}  // namespace sublet::planning
