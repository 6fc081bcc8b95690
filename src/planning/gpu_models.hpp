// Matches the words that name a GPU model with the driver's name for a card.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sublet::planning {

// Whether every word of `wanted` is a word of the GPU's name, so "A10" is not "NVIDIA A100".
bool is_model(std::string_view wanted, std::string_view gpu_name);

// The memory bandwidth on its data sheet, in GB/s, if it is a model that we know.
std::optional<int64_t> rated_bandwidth(std::string_view gpu_name);

}  // namespace sublet::planning
