#include "control/orders/stock.hpp"

#include <algorithm>

namespace sublet::control::orders {
namespace {

using protocol::GpuState;

const leases::Claim* claim_on(const Stock& stock, const fleet::Gpu& gpu) {
  const auto claim = std::ranges::find(stock.claims, gpu.uuid, &leases::Claim::gpu);
  return claim == stock.claims.end() ? nullptr : &*claim;
}

// Gives each row to its node's stock.
template <class Row>
void deal(std::vector<Row> rows, std::span<Stock> fleet, std::vector<Row> Stock::* list) {
  std::map<NodeId, Stock*> by_node;
  for (Stock& stock : fleet) by_node[stock.node.id] = &stock;
  for (Row& row : rows) {
    if (const auto stock = by_node.find(row.node); stock != by_node.end())
      (stock->second->*list).push_back(std::move(row));
  }
}

// What is promised is the least that any GPU of the offer comes with.
void promise(protocol::Offer& offer, const protocol::GpuFacts& gpu, int64_t disk_bytes) {
  const protocol::Resources had =
      offer.per_gpu.value_or(protocol::Resources{INT64_MAX, INT64_MAX, INT64_MAX});
  offer.per_gpu = {std::min(had.cpu_millis, gpu.cpu_millis),
                   std::min(had.memory_bytes, gpu.host_memory_bytes),
                   std::min(had.disk_bytes, disk_bytes)};
  offer.gpu_memory_bytes = std::min(offer.gpu_memory_bytes.value_or(INT64_MAX), gpu.memory_bytes);
}

void add(protocol::CapacityCount& count, int64_t gpus) {
  count.nodes += gpus > 0 ? 1 : 0;
  count.gpus += gpus;
}

}  // namespace

GpuState Stock::state_of(const fleet::Gpu& gpu) const {
  if (!gpu.present) return GpuState::missing;
  if (const leases::Claim* claim = claim_on(*this, gpu)) {
    return claim->quarantined ? GpuState::quarantined : GpuState::leased;
  }
  return gpu.busy ? GpuState::busy : GpuState::free;
}

std::optional<planning::NodeRoom> Stock::room(const Policy& policy, std::string_view gpu_model,
                                              const OrgId& buyer) const {
  if (!fleet::off_sale_reasons(node, policy).empty()) return std::nullopt;
  planning::NodeRoom room{.node = node.id,
                          .cuda = node.host.cuda_version,
                          .free_disk_bytes = node.host.disk_bytes,
                          .free_ports = fleet::port_range(node, policy).size(),
                          .free_addresses = kAddressesPerNode - 2};
  for (const fleet::Gpu& gpu : gpus) {
    if (!gpu.present || !catalog::is_model(gpu_model, gpu.facts.model)) continue;
    ++room.gpus;
    if (state_of(gpu) == GpuState::free)
      room.free_gpus.push_back({gpu.uuid, gpu.facts.numa_node, gpu.facts.index});
  }
  if (room.gpus == 0) return std::nullopt;
  // A quarter, so that stopped leases can keep their disks without taking GPUs off sale.
  room.usual_disk_bytes_per_gpu =
      std::max(node.host.disk_bytes / 4 / std::ssize(gpus) / kMiB, int64_t{256}) * kMiB;
  int64_t buyers_disk = 0;
  bool buyer_keeps_disks = false;
  for (const leases::Lease& lease : leases) {
    room.free_disk_bytes -= lease.hardware.resources.disk_bytes;
    buyers_disk += lease.org == buyer ? lease.hardware.resources.disk_bytes : 0;
    buyer_keeps_disks |= lease.org == buyer && lease.state == protocol::LeaseState::stopped;
    if (!lease.address) continue;
    room.free_ports -= std::ssize(lease.address->ports);
    --room.free_addresses;
  }
  // Kept disks are free of charge, so no one customer may fill a node with them.
  if (buyer_keeps_disks)
    room.free_disk_bytes = std::min(room.free_disk_bytes, node.host.disk_bytes / 2 - buyers_disk);
  room.free_disk_bytes = std::max<int64_t>(room.free_disk_bytes, 0);
  return room;
}

Result<std::vector<Stock>> gpu_stock(Tx& tx, std::vector<fleet::Node> nodes) {
  std::vector<Stock> fleet;
  if (nodes.empty()) return fleet;
  for (fleet::Node& node : nodes) fleet.push_back({.node = std::move(node)});
  const auto [first, last] = std::minmax(fleet.front().node.id, fleet.back().node.id);
  deal(TRY(fleet::gpus_of(tx, first, last)), fleet, &Stock::gpus);
  deal(TRY(tx.all<leases::Claim>("WHERE node BETWEEN ? AND ?", first, last)), fleet,
       &Stock::claims);
  return fleet;
}

Result<Stock> stock_of(Tx& tx, fleet::Node node) {
  Stock stock = std::move(TRY(gpu_stock(tx, {std::move(node)})).front());
  stock.leases = TRY(leases::live_on(tx, stock.node.id));
  return stock;
}

Result<std::vector<Stock>> fleet_stock(Tx& tx) {
  std::vector<Stock> fleet = TRY(gpu_stock(tx, TRY(fleet::all_nodes(tx))));
  deal(TRY(tx.all<leases::Lease>("WHERE ended_at IS NULL")), fleet, &Stock::leases);
  return fleet;
}

protocol::Offer view_of(const Policy& policy, const catalog::Offer& offer,
                        std::span<const Stock> fleet) {
  protocol::Offer view{offer.id,
                       offer.product,
                       offer.isolation,
                       offer.gpu_model,
                       offer.price_per_gpu_hour,
                       policy.billing.currency,
                       offer.disk_gib_per_gpu,
                       offer.on_sale};
  view.isolation_terms = catalog::terms_of(offer.isolation);
  for (const Stock& stock : fleet) {
    const auto room = stock.room(policy, offer.gpu_model);
    if (!room) continue;
    const int64_t disk =
        offer.disk_gib_per_gpu ? *offer.disk_gib_per_gpu * kGiB : room->usual_disk_bytes_per_gpu;
    const int64_t free =
        std::clamp<int64_t>(room->free_disk_bytes / disk, 0, std::ssize(room->free_gpus));
    view.available_gpus += free;
    view.largest_available = std::max(view.largest_available, free);
    view.simulated = view.simulated || stock.node.host.simulated;
    for (const fleet::Gpu& gpu : stock.gpus) {
      if (gpu.present && catalog::is_model(offer.gpu_model, gpu.facts.model))
        promise(view, gpu.facts, disk);
    }
  }
  return view;
}

Result<protocol::Node> view_of(Tx& tx, const Policy& policy, const fleet::Node& node) {
  const Stock stock = TRY(stock_of(tx, node));
  protocol::Node view{.id = node.id,
                      .name = node.name,
                      .online = node.online,
                      .cordoned = node.cordoned,
                      .off_sale_reasons = fleet::off_sale_reasons(node, policy),
                      .ssh_address = fleet::ssh_address(node, policy),
                      .ports = fleet::port_range(node, policy),
                      .host = node.host,
                      .last_seen_at = node.last_seen_at};
  view.on_sale = view.off_sale_reasons.empty();
  for (const fleet::Gpu& gpu : stock.gpus) {
    const leases::Claim* claim = claim_on(stock, gpu);
    view.gpus.push_back({gpu.facts, stock.state_of(gpu),
                         claim == nullptr ? std::nullopt : std::optional(claim->lease)});
  }
  for (const fleet::Stray& stray : TRY(fleet::strays_on(tx, node.id))) {
    view.unknown_workloads.push_back(stray.lease);
  }
  return view;
}

protocol::Capacity capacity_of(std::span<const Stock> fleet) {
  protocol::Capacity capacity;
  for (const Stock& stock : fleet) {
    int64_t healthy = 0, reserved = 0, active = 0;
    for (const fleet::Gpu& gpu : stock.gpus) {
      const GpuState state = stock.state_of(gpu);
      if (stock.node.is_healthy() && (state == GpuState::free || state == GpuState::leased))
        ++healthy;
      if (state != GpuState::leased) continue;
      ++reserved;
      const auto holder =
          std::ranges::find(stock.leases, claim_on(stock, gpu)->lease, &leases::Lease::id);
      if (holder != stock.leases.end() && holder->state == protocol::LeaseState::active) ++active;
    }
    ++capacity.delivered.nodes;
    capacity.delivered.gpus += std::ssize(stock.gpus);
    add(capacity.healthy, healthy);
    add(capacity.reserved, reserved);
    add(capacity.active, active);
  }
  return capacity;
}

}  // namespace sublet::control::orders
