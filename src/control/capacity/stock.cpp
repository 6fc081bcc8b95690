#include "control/capacity/stock.hpp"

#include <algorithm>
#include "control/catalog/listings.hpp"

namespace sublet::control::capacity {
namespace {

using protocol::GpuState;

// Gives each row to its node's stock.
template <class Row>
void deal(std::vector<Row> rows, std::span<Stock> fleet, std::vector<Row> Stock::* list) {
  if (fleet.size() == 1) {
    std::erase_if(rows, [&](const Row& row) { return row.node != fleet.front().node.id; });
    fleet.front().*list = std::move(rows);
    return;
  }
  std::map<std::optional<NodeId>, Stock*> by_node;
  for (Stock& stock : fleet) by_node[stock.node.id] = &stock;
  for (Row& row : rows) {
    if (const auto stock = by_node.find(row.node); stock != by_node.end())
      (stock->second->*list).push_back(std::move(row));
  }
}

void add(protocol::CapacityCount& count, int64_t gpus, int64_t nodes) {
  count.nodes += gpus > 0 ? nodes : 0;
  count.gpus += gpus * nodes;
}

}  // namespace

std::string pool_of(std::string_view region, std::string_view gpu_model) {
  return fmt::format("{}/{}", region, gpu_model);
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
  if (has_hold(leases::HoldKind::repair, gpu.uuid) || has_hold(leases::HoldKind::check, gpu.uuid))
    return GpuState::repair;
  GpuState state = gpu.busy                                      ? GpuState::busy
                   : has_hold(leases::HoldKind::spare, gpu.uuid) ? GpuState::spare
                                                                 : GpuState::free;
  for (const leases::Claim& claim : claims) {
    if (claim.gpu != gpu.uuid) continue;
    if (claim.quarantined) return GpuState::quarantined;
    state = GpuState::leased;
  }
  return state;
}

const leases::Lease* Stock::lease(const LeaseId& id) const {
  const auto found = std::ranges::find(leases, id, &leases::Lease::id);
  return found == leases.end() ? nullptr : &*found;
}

bool Stock::has_hold(leases::HoldKind kind, const std::optional<std::string>& gpu) const {
  return std::ranges::any_of(
      holds, [&](const leases::Hold& hold) { return hold.kind == kind && hold.gpu == gpu; });
}

bool Stock::is_in_maintenance() const {
  return std::ranges::any_of(holds, [&](const leases::Hold& hold) {
    return hold.kind == leases::HoldKind::maintenance && hold.covers(now);
  });
}

bool Stock::is_under_repair(const std::string& gpu) const {
  return has_hold(leases::HoldKind::repair, gpu) || has_hold(leases::HoldKind::repair);
}

std::optional<std::string> Stock::why_not_sold_whole() const {
  for (const leases::Hold& hold : holds) {
    if (hold.kind == leases::HoldKind::rail || (hold.kind == leases::HoldKind::repair && hold.gpu))
      return hold.note;
  }
  return std::nullopt;
}

std::vector<std::string> Stock::off_sale_reasons(const Policy& policy) const {
  std::vector<std::string> reasons = fleet::off_sale_reasons(node, policy);
  if (is_in_maintenance()) reasons.emplace_back("it is in maintenance");
  for (const leases::Hold& hold : holds) {
    if (is_for_repair(hold.kind) && hold.kind != leases::HoldKind::rail && !hold.gpu &&
        std::ranges::count(reasons, hold.note) == 0)
      reasons.push_back(hold.kind == leases::HoldKind::reboot
                            ? "it is to be rebooted, because " + hold.note
                            : hold.note);
  }
  return reasons;
}

bool Stock::is_clear_for(const leases::Hold& pin) const {
  if (has_hold(leases::HoldKind::check, pin.gpu)) return false;
  return std::ranges::none_of(claims, [&](const leases::Claim& claim) {
    return claim.gpu == pin.gpu &&
           (pin.evicts.empty() || std::ranges::count(pin.evicts, claim.lease) > 0);
  });
}

std::optional<std::string> Stock::doubt_about(const Policy& policy, const leases::Hold& hold,
                                              std::optional<Time> horizon) const {
  if (!hold.gpu || is_for_repair(hold.kind)) return std::nullopt;
  if (node.removed) return "its node was removed";
  if (!node.is_healthy()) return node.online ? "its node has a fault" : "its node is not reporting";
  const auto gpu = std::ranges::find(gpus, *hold.gpu, &fleet::Gpu::uuid);
  const GpuState state = gpu == gpus.end() ? GpuState::missing : state_of(*gpu);
  if (state == GpuState::missing) return "one of its GPUs is missing";
  if (is_under_repair(*hold.gpu) || has_hold(leases::HoldKind::drift))
    return "its hardware is being repaired";
  if (state == GpuState::quarantined || state == GpuState::busy)
    return "one of its GPUs is not clean";
  if (hold.kind == leases::HoldKind::spare) {
    const bool stands =
        off_sale_reasons(policy).empty() && hold.note == pool_of(node.region, gpu->facts.model);
    return stands ? std::nullopt : std::optional("it has left its pool");
  }
  const Time from = std::max(hold.begins_at, now);
  const planning::Period needed{
      from, horizon.value_or(hold.ends_at ? *hold.ends_at - policy.placement.turnaround
                                          : from + policy.placement.drain_ahead)};
  for (const leases::Hold& window : holds) {
    if (window.kind == leases::HoldKind::maintenance &&
        needed.meets({window.begins_at, window.ends_at}))
      return "its node is due for maintenance";
  }
  if (now > hold.begins_at + policy.placement.notice + 2min && !is_clear_for(hold))
    return "its GPUs have not been given up";
  return std::nullopt;
}

Result<std::vector<Stock>> gpu_stock(Tx& tx, std::vector<fleet::Node> nodes) {
  std::vector<Stock> fleet;
  if (nodes.empty()) return fleet;
  for (fleet::Node& node : nodes) fleet.push_back({tx.now(), std::move(node)});
  const auto [first, last] = std::minmax(fleet.front().node.id, fleet.back().node.id);
  deal(TRY(fleet::gpus_of(tx, first, last)), fleet, &Stock::gpus);
  deal(TRY(tx.all<leases::Claim>("WHERE node BETWEEN ? AND ?", first, last)), fleet,
       &Stock::claims);
  deal(TRY(tx.all<leases::Hold>("WHERE node BETWEEN ? AND ? AND (kind <> 'maintenance' OR ends_at "
                                "IS NULL OR ends_at > ?)",
                                first, last, tx.now())),
       fleet, &Stock::holds);
  return fleet;
}

Result<Stock> lock_stock(Tx& tx, const NodeId& node) {
  return stock_of(tx, TRY(fleet::lock(tx, node)));
}

Result<Stock> stock_of(Tx& tx, fleet::Node node) {
  Stock stock = std::move(TRY(gpu_stock(tx, {std::move(node)})).front());
  stock.leases = TRY(leases::live_on(tx, stock.node.id));
  stock.volumes = TRY(tx.all<fleet::DiskClaim>("WHERE node = ?", stock.node.id));
  return stock;
}

Result<protocol::Node> view_of(Tx& tx, const Policy& policy, const fleet::Node& node) {
  const Stock stock = std::move(TRY(gpu_stock(tx, {node})).front());
  protocol::Node view{.id = node.id,
                      .name = node.name,
                      .online = node.online,
                      .cordoned = node.cordoned,
                      .off_sale_reasons = stock.off_sale_reasons(policy),
                      .ssh_address = fleet::ssh_address(node, policy),
                      .ports = fleet::port_range(node, policy),
                      .host = node.host,
                      .last_seen_at = node.last_seen_at,
                      .region = node.region,
                      .location = node.location(),
                      .not_sold_whole = stock.why_not_sold_whole(),
                      .supplier = node.supplier,
                      .reliability = {node.reliability}};
  if (const auto why = node.supplier
                           ? TRY(catalog::listing_of(tx, node.id)).why_not_on_sale(tx.now())
                           : std::nullopt)
    view.off_sale_reasons.push_back(*why);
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
      // A GPU that is only having its weekly validation is healthy.
      if (stock.node.is_healthy() && !stock.is_under_repair(gpu.uuid) &&
          state != GpuState::missing && state != GpuState::quarantined && state != GpuState::busy)
        ++healthy;
      if (state == GpuState::quarantined ||
          std::ranges::none_of(stock.claims, [&](const leases::Claim& claim) {
            return claim.gpu == gpu.uuid && !claim.quarantined;
          }))
        continue;
      ++reserved;
      active += std::ranges::any_of(stock.claims, [&](const leases::Claim& claim) {
        const leases::Lease* holder = claim.gpu == gpu.uuid ? stock.lease(claim.lease) : nullptr;
        return holder != nullptr && holder->state == protocol::LeaseState::active;
      });
    }
    capacity.delivered.nodes += stock.alike;
    capacity.delivered.gpus += std::ssize(stock.gpus) * stock.alike;
    add(capacity.healthy, healthy, stock.alike);
    add(capacity.reserved, reserved, stock.alike);
    add(capacity.active, active, stock.alike);
  }
  return capacity;
}

}  // namespace sublet::control::capacity
