#include "control/orders/stock.hpp"

#include <algorithm>

namespace sublet::control::orders {
namespace {

using protocol::GpuState;

const leases::Lease* holder_of(const Stock& stock, const LeaseId& id) {
  const auto lease = std::ranges::find(stock.leases, id, &leases::Lease::id);
  return lease == stock.leases.end() ? nullptr : &*lease;
}

// A GPU has one class at a time, since a weaker neighbour would undo a stronger one's promise.
std::optional<planning::FreeGpu> room_on(const Stock& stock, const fleet::Gpu& gpu,
                                         const Wanted& wanted) {
  if (gpu.busy) return std::nullopt;
  planning::FreeGpu room{.uuid = gpu.uuid,
                         .numa_node = gpu.facts.numa_node,
                         .index = gpu.facts.index,
                         .mig_profiles = gpu.facts.mig_profiles};
  for (const leases::Claim& claim : stock.claims) {
    if (claim.gpu != gpu.uuid) continue;
    if (claim.quarantined || claim.isolation != wanted.isolation) return std::nullopt;
    if (const leases::Lease* holder = holder_of(stock, claim.lease);
        claim.isolation == protocol::Isolation::team &&
        (holder == nullptr || holder->org != wanted.buyer)) {
      return std::nullopt;
    }
    room.free_eighths -= claim.eighths.count;
    room.taken |= planning::eighths_from(claim.first_eighth.value_or(0), claim.eighths.count);
  }
  return room.free_eighths > 0 ? std::optional(room) : std::nullopt;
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

void add(protocol::CapacityCount& count, int64_t gpus) {
  count.nodes += gpus > 0 ? 1 : 0;
  count.gpus += gpus;
}

}  // namespace

bool Wanted::is_met_by(const fleet::Gpu& gpu) const {
  return gpu.present && std::ranges::count(gpu.facts.classes, isolation) > 0 &&
         catalog::is_model(gpu_model, gpu.facts.model);
}

std::vector<protocol::ShareSize> sizes_of(const protocol::GpuFacts& gpu,
                                          protocol::Isolation isolation) {
  std::vector<protocol::ShareSize> sizes;
  if (isolation == protocol::Isolation::mig) {
    for (const protocol::MigProfile& profile : gpu.mig_profiles)
      sizes.push_back({{profile.eighths}, profile.memory_bytes, profile.compute_millis});
  }
  for (int64_t eighths = 1; uses_shim(isolation) && eighths <= Eighths::kPerGpu; ++eighths)
    sizes.push_back({{eighths}, eighths * gpu.bytes_per_eighth.value_or(0), eighths * 125});
  return sizes;
}

protocol::Gpu Stock::view_of(const fleet::Gpu& gpu) const {
  protocol::Gpu view{gpu.facts, state_of(gpu)};
  for (const leases::Claim& claim : claims) {
    if (claim.gpu != gpu.uuid) continue;
    view.leases.push_back(claim.lease);
    view.claimed_eighths += claim.eighths.count;
    view.isolation = claim.isolation;
  }
  return view;
}

GpuState Stock::state_of(const fleet::Gpu& gpu) const {
  if (!gpu.present) return GpuState::missing;
  GpuState state = gpu.busy ? GpuState::busy : GpuState::free;
  for (const leases::Claim& claim : claims) {
    if (claim.gpu != gpu.uuid) continue;
    if (claim.quarantined) return GpuState::quarantined;
    state = GpuState::leased;
  }
  return state;
}

std::optional<planning::NodeRoom> Stock::room(const Policy& policy, const Wanted& wanted) const {
  if (!fleet::off_sale_reasons(node, policy).empty()) return std::nullopt;
  planning::NodeRoom room{.node = node.id,
                          .cuda = node.host.cuda_version,
                          .free_disk_bytes = node.host.disk_bytes,
                          .free_ports = fleet::port_range(node, policy).size(),
                          .free_addresses = kAddressesPerNode - 2};
  for (const fleet::Gpu& gpu : gpus) {
    if (!wanted.is_met_by(gpu)) continue;
    ++room.gpus;
    if (auto free = room_on(*this, gpu, wanted)) room.free_gpus.push_back(*std::move(free));
  }
  if (room.gpus == 0) return std::nullopt;
  // A quarter, so that stopped leases can keep their disks without taking GPUs off sale.
  room.usual_disk_bytes_per_gpu =
      std::max(node.host.disk_bytes / 4 / std::ssize(gpus) / kMiB, int64_t{256}) * kMiB;
  int64_t buyers_disk = 0;
  bool buyer_keeps_disks = false;
  for (const leases::Lease& lease : leases) {
    room.free_disk_bytes -= lease.hardware.resources.disk_bytes;
    buyers_disk += lease.org == wanted.buyer ? lease.hardware.resources.disk_bytes : 0;
    buyer_keeps_disks |= lease.org == wanted.buyer && lease.state == protocol::LeaseState::stopped;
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
                      .last_seen_at = node.last_seen_at,
                      .region = node.region};
  view.on_sale = view.off_sale_reasons.empty();
  for (const fleet::Gpu& gpu : stock.gpus) view.gpus.push_back(stock.view_of(gpu));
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
      active += std::ranges::any_of(stock.claims, [&](const leases::Claim& claim) {
        const leases::Lease* holder =
            claim.gpu == gpu.uuid ? holder_of(stock, claim.lease) : nullptr;
        return holder != nullptr && holder->state == protocol::LeaseState::active;
      });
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
