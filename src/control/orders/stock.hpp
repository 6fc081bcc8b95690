// What each node has and what is left of it: the snapshot that placement and the lists read.
#pragma once

#include "control/catalog/offers.hpp"
#include "control/fleet/inventory.hpp"
#include "control/leases/claims.hpp"
#include "planning/placement.hpp"

namespace sublet::control::orders {

struct Wanted {
  bool is_met_by(const fleet::Gpu& gpu) const;

  std::string_view gpu_model;
  protocol::Isolation isolation{};
  OrgId buyer;  // Empty for anyone.
};

// The shares that a GPU can be cut into under a class, smallest first.
std::vector<protocol::ShareSize> sizes_of(const protocol::GpuFacts& gpu,
                                          protocol::Isolation isolation);

struct Stock {
  protocol::Gpu view_of(const fleet::Gpu& gpu) const;
  protocol::GpuState state_of(const fleet::Gpu& gpu) const;
  // Empty if the node is off sale or has no such GPU.
  std::optional<planning::NodeRoom> room(const Policy& policy, const Wanted& wanted) const;

  fleet::Node node;
  std::vector<fleet::Gpu> gpus;
  std::vector<leases::Claim> claims;
  std::vector<leases::Lease> leases;
};

Result<Stock> stock_of(Tx& tx, fleet::Node node);
Result<std::vector<Stock>> fleet_stock(Tx& tx);
// The same without `leases`, for nodes that are in the order of their ids, either way.
Result<std::vector<Stock>> gpu_stock(Tx& tx, std::vector<fleet::Node> nodes);

Result<protocol::Node> view_of(Tx& tx, const Policy& policy, const fleet::Node& node);
protocol::Capacity capacity_of(std::span<const Stock> fleet);

}  // namespace sublet::control::orders
