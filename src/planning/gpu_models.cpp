#include "planning/gpu_models.hpp"

#include "base/text.hpp"

namespace sublet::planning {
namespace {

std::string spaced(std::string_view name) {
  std::string plain = text::lower(name);
  std::ranges::replace(plain, '-', ' ');
  return plain;
}

constexpr std::string_view kFlagships =
    "B300 GB200 B200 GH200 H200 H100 H800 MI355X MI350X MI325X MI300X";
constexpr std::string_view kDataCentre =
    "A100 A800 L40S L40 L4 A40 A30 A10 V100 T4 MI250X MI250 MI210 MI100";

std::optional<std::string_view> model_among(std::string_view models, std::string_view gpu_name) {
  const std::string name = text::upper(spaced(gpu_name));
  for (const std::string_view word : text::words(name)) {
    for (const std::string_view model : text::words(models)) {
      if (word == model) return model;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_model(std::string_view wanted, std::string_view gpu_name) {
  const std::string needed = spaced(wanted), name = spaced(gpu_name);
  const auto have = text::words(name);
  return std::ranges::all_of(text::words(needed), [&](std::string_view word) {
    return std::ranges::count(have, word) > 0;
  });
}

std::string short_name(std::string_view gpu_name) {
  for (const std::string_view models : {kFlagships, kDataCentre}) {
    if (const auto model = model_among(models, gpu_name)) return std::string(*model);
  }
  constexpr std::string_view kBrands[] = {"nvidia", "geforce",  "tesla",
                                          "amd",    "instinct", "generation"};
  std::vector<std::string> kept;
  for (const std::string_view word : text::words(gpu_name)) {
    if (std::ranges::count(kBrands, text::lower(word)) == 0) kept.emplace_back(word);
  }
  return text::printable(kept.empty() ? gpu_name : text::join(kept, " "), 60);
}

protocol::GpuTier tier_of(std::string_view gpu_name) {
  using enum protocol::GpuTier;
  if (model_among(kFlagships, gpu_name)) return flagship;
  if (model_among(kDataCentre, gpu_name)) return data_centre;
  if (model_among("PRO ADA QUADRO A4000 A4500 A5000 A6000", gpu_name)) return workstation;
  return model_among("RTX GTX RX", gpu_name) ? consumer : other;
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
