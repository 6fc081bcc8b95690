// The software that each pool's nodes are to run, and the upgrades that bring them to it.
#pragma once

#include "control/repair/bay.hpp"
#include "store/database.hpp"

namespace sublet::control::repair {

struct Difference {
  std::string detail;
  bool is_tolerated = false;  // It runs what the pool ran before a rollout that is under way.
};
// Empty if the node meets its pool's baseline, or there is none.
Result<std::optional<Difference>> drift_of(Tx& tx, const fleet::Node& node,
                                           std::span<const protocol::GpuFacts> gpus);
Result<> hold_to_baseline(Bay& bay, const std::optional<Difference>& drift);

// One for each pool, whether or not it has versions.
Result<std::vector<protocol::Baseline>> baselines(Tx& tx);
// Each node is held to it from its next report.
Result<protocol::Baseline> set_baseline(Tx& tx, const protocol::NewBaseline& wanted);
// Gives the next nodes their turn. One whose upgrade failed keeps its turn, so the rollout stops
// there.
Result<bool> roll_out(store::Database& database, const Policy& policy);

}  // namespace sublet::control::repair
