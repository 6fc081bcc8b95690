// Best fit and fragmentation gradient descent, as described by Weng et al., "Beware of
// Fragmentation" (USENIX ATC 2023), for ./dev bench packing to stand beside.
#pragma once

#include "planning/packer.hpp"

namespace sublet::bench {

class Rival {
 public:
  // Best fit.
  explicit Rival(std::vector<planning::Space> nodes) : nodes_(std::move(nodes)) {}
  // FGD, which is told the whole trace beforehand.
  Rival(std::vector<planning::Space> nodes, std::span<const planning::Request> trace);

  // Returns whether it fitted. The earliest node wins a tie.
  bool place(const planning::Request& request);

 private:
  double fragmentation(const planning::Space& node) const;

  std::vector<planning::Space> nodes_;
  std::vector<std::pair<planning::Request, double>> typical_;
  std::vector<double> fragmentations_;
};

}  // namespace sublet::bench
