// Matches the words that name a GPU model with the driver's name for a card.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include "protocol/market.hpp"

namespace sublet::planning {

// Whether every word of `wanted` is a word of the GPU's name, so "A10" is not "NVIDIA A100".
bool is_model(std::string_view wanted, std::string_view gpu_name);

// The name by which the market groups it: "H100" for "NVIDIA H100 80GB HBM3".
std::string short_name(std::string_view gpu_name);
protocol::GpuTier tier_of(std::string_view gpu_name);

// The memory bandwidth on its data sheet, in GB/s, if it is a model that we know.
std::optional<int64_t> rated_bandwidth(std::string_view gpu_name);

}  // namespace sublet::planning
