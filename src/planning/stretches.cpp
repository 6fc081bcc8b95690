#include "planning/stretches.hpp"

#include <algorithm>

namespace sublet::planning {

Stretches joined(Stretches pieces) {
  std::ranges::sort(pieces);
  Stretches all;
  for (const Stretch& piece : pieces) {
    if (piece.to <= piece.from) continue;
    if (all.empty() || all.back().to < piece.from) all.push_back(piece);
    all.back().to = std::max(all.back().to, piece.to);
  }
  return all;
}

Stretches without(const Stretches& all, const Stretches& taken) {
  Stretches left;
  for (Stretch rest : all) {
    for (auto hole = std::ranges::upper_bound(taken, rest.from, {}, &Stretch::to);
         hole != taken.end() && hole->from < rest.to; ++hole) {
      if (hole->from > rest.from) left.push_back({rest.from, hole->from});
      rest.from = hole->to;
    }
    if (rest.from < rest.to) left.push_back(rest);
  }
  return left;
}

}  // namespace sublet::planning
