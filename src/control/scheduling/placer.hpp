// Finds nodes for a demand in the index of rooms, and locks and checks them. What it remembers
// between orders only saves time, so each server has its own.
#pragma once

#include <mutex>

#include "control/capacity/stock.hpp"
#include "planning/placement.hpp"

namespace sublet::control::scheduling {

// A locked node, and how the demand lies on it.
struct Site {
  capacity::Stock stock;
  planning::Opening opening;
};

// One that expects each size of share, and whole GPUs, until it learns better.
planning::Packer fresh_packer();

// Both calls need the placement lock.
class Placer {
 public:
  Result<> learn(Tx& tx, const planning::Demand& demand);
  // A site for each rank, or else why there is none.
  Result<std::variant<std::vector<Site>, protocol::Shortage>> find(Tx& tx, const Policy& policy,
                                                                   const planning::Demand& demand);

 private:
  Result<> recall_orders(Tx& tx);
  using Outline = std::pair<const std::string, planning::Room>;
  Result<std::vector<const Outline*>> current_outlines(Tx& tx);
  Result<std::vector<NodeId>> propose(Tx& tx, planning::Demand demand, bool exactly);
  Result<protocol::Shortage> explain(Tx& tx, const planning::Demand& demand, bool exactly);
  Result<std::vector<Site>> confirm(Tx& tx, const Policy& policy, const planning::Demand& demand,
                                    std::span<const NodeId> nodes, bool& was_stale);

  std::mutex mutex_;
  planning::Packer packer_ = fresh_packer();
  std::optional<int64_t> learnt_;  // Since it last read the record of demand.
  std::map<std::string, planning::Room> outlines_;
};

}  // namespace sublet::control::scheduling
