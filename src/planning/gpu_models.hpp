// Matches the words that name a GPU model with the driver's name for a card.
#pragma once

#include <string_view>

namespace sublet::planning {

// Whether every word of `wanted` is a word of the GPU's name, so "A10" is not "NVIDIA A100".
bool is_model(std::string_view wanted, std::string_view gpu_name);

}  // namespace sublet::planning
