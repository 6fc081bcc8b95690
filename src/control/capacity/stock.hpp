// What each node has and what is left of it, read from the tables that are the truth.
#pragma once

#include "control/fleet/disk_claims.hpp"
#include "control/fleet/inventory.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/holds.hpp"
#include "planning/room.hpp"

namespace sublet::control::capacity {

// The shares that a GPU can be cut into under a class, smallest first.
std::vector<protocol::ShareSize> sizes_of(const protocol::GpuFacts& gpu,
                                          protocol::Isolation isolation);

std::string pool_of(std::string_view region, std::string_view gpu_model);

struct Stock {
  protocol::Gpu view_of(const fleet::Gpu& gpu) const;
  protocol::GpuState state_of(const fleet::Gpu& gpu) const;
  const leases::Lease* lease(const LeaseId& id) const;
  bool has_hold(leases::HoldKind kind, const std::optional<std::string>& gpu = std::nullopt) const;
  bool is_in_maintenance() const;
  // Whether it is off sale for a fault of its own, or for one of its node's.
  bool is_under_repair(const std::string& gpu) const;
  std::optional<std::string> why_not_sold_whole() const;
  std::vector<std::string> off_sale_reasons(const Policy& policy) const;
  // Its cards are `gpus`, in their order.
  planning::Room room(const Policy& policy) const;

  // Why a pin or a spare cannot be relied on, with maintenance up to `horizon` counted.
  std::optional<std::string> doubt_about(const Policy& policy, const leases::Hold& hold,
                                         std::optional<Time> horizon = std::nullopt) const;
  // Whether all that was in a pin's way has gone.
  bool is_clear_for(const leases::Hold& pin) const;

  Time now;
  fleet::Node node;
  std::vector<fleet::Gpu> gpus;
  std::vector<leases::Claim> claims;
  std::vector<leases::Hold> holds;
  std::vector<leases::Lease> leases;
  std::vector<fleet::DiskClaim> volumes;
  int64_t alike = 1;  // How many nodes it stands for.
};

// Takes the node's lock.
Result<Stock> lock_stock(Tx& tx, const NodeId& node);
Result<Stock> stock_of(Tx& tx, fleet::Node node);
// The same without `leases` and `volumes`, for nodes that are in the order of their ids, either
// way.
Result<std::vector<Stock>> gpu_stock(Tx& tx, std::vector<fleet::Node> nodes);

Result<protocol::Node> view_of(Tx& tx, const Policy& policy, const fleet::Node& node);
protocol::Capacity capacity_of(std::span<const Stock> fleet);

}  // namespace sublet::control::capacity
