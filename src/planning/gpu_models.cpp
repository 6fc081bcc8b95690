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

}  // namespace sublet::planning
