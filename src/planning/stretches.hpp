// Sets of time, as sorted stretches that do not touch.
#pragma once

#include <vector>

#include "base/time.hpp"

namespace sublet::planning {

struct Stretch {
  Duration length() const { return to - from; }
  auto operator<=>(const Stretch&) const = default;

  Time from;
  Time to;  // Not included.
};

using Stretches = std::vector<Stretch>;

// From stretches in any order, which may overlap or be empty.
Stretches joined(Stretches pieces);
Stretches without(const Stretches& all, const Stretches& taken);
inline Stretches common_to(const Stretches& first, const Stretches& second) {
  return without(first, without(first, second));
}

}  // namespace sublet::planning
