#include "control/capacity/rooms.hpp"

#include <fmt/ranges.h>
#include "base/crypto.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "control/capacity/wares.hpp"
#include "control/leases/keeping.hpp"

namespace sublet::control::capacity {
namespace {

using leases::HoldKind;
using leases::Lease;

planning::Holder holder_for(const Lease& lease, bool is_pin, planning::Period period) {
  const bool is_team = lease.terms.isolation == protocol::Isolation::team;
  return {is_pin,
          lease.eighths_of_each_gpu().count,
          lease.terms.isolation,
          lease.hardware.share ? lease.hardware.share->first_eighth : std::nullopt,
          is_team ? std::optional(lease.org) : std::nullopt,
          period};
}

planning::Holder claim_of(const Policy& policy, const Lease& lease, Time now) {
  std::optional<Time> until = lease.wants_gpus() ? lease.planned_end(now) : Time();
  if (until) *until += leases::turnaround(policy, lease);
  planning::Holder holder = holder_for(lease, false, {Time(), until});
  if (!lease.terms.interruptible) return holder;
  const bool is_going =
      !lease.wants_gpus() ||
      (lease.interruption && lease.interruption->cause == protocol::InterruptionCause::reclaimed);
  holder.yields = lease.whole();
  holder.bid = lease.terms.is_partners
                   ? 0
                   : std::max<int64_t>(lease.terms.list_price.value_or(Money()).count(6), 1);
  holder.loss = is_going ? 0 : lease.eighths.count * lease.needs.nodes;
  return holder;
}

// One that should have left by now is still there.
std::optional<Time> occupied_until(const Policy& policy, const Lease& lease, Time now) {
  const std::optional<Time> until = claim_of(policy, lease, now).period.until;
  return until > now ? until : std::nullopt;
}

planning::Card card_of(const Policy& policy, const Stock& stock, const fleet::Gpu& gpu) {
  planning::Card card{.unusable = !gpu.present || stock.state_of(gpu) == protocol::GpuState::repair,
                      .spare = stock.has_hold(HoldKind::spare, gpu.uuid)};
  bool is_dedicated = false;
  for (const leases::Claim& claim : stock.claims) {
    if (claim.gpu != gpu.uuid) continue;
    const Lease* lease = claim.quarantined ? nullptr : stock.lease(claim.lease);
    card.unusable |= lease == nullptr;
    is_dedicated |= !is_share(claim.isolation);
    if (lease != nullptr) card.holders.push_back(claim_of(policy, *lease, stock.now));
  }
  // A dedicated lease's own work makes its GPU busy.
  card.unusable |= gpu.busy && !is_dedicated;
  for (const leases::Hold& hold : stock.holds) {
    const Lease* lease =
        hold.kind == HoldKind::pin && hold.gpu == gpu.uuid ? stock.lease(*hold.lease) : nullptr;
    if (lease != nullptr)
      card.holders.push_back(holder_for(*lease, true, {hold.begins_at, hold.ends_at}));
  }
  return card;
}

planning::DiskUse disk_of(const Policy& policy, const Lease& lease, Time now) {
  const bool is_stopped = lease.state == protocol::LeaseState::stopped;
  std::optional<Time> until = lease.planned_end(now);
  if (until) *until += policy.leases.keep_stopped;
  if (is_stopped && !lease.is_in_term()) until = lease.deadline;
  // One that should have been wiped by now still takes up its space.
  if (until && *until <= now) until.reset();
  return {lease.hardware.resources.disk_bytes + lease.needs.volume_bytes.value_or(0),
          {lease.booking ? lease.booking->starts_at : Time(), until},
          lease.org,
          is_stopped};
}

std::string digest_of(std::string_view text) { return crypto::sha256_hex(text).substr(0, 20); }

// What the outline leaves out, and a reader of `sample_fleet` may look at.
std::string likeness_of(const Policy& policy, const Stock& stock, const planning::Room& room,
                        const std::string& outline) {
  if (stock.node.removed) return "";
  if (std::ranges::any_of(stock.holds,
                          [](const leases::Hold& hold) { return hold.lease.has_value(); }))
    return stock.node.id.text();
  std::multiset<std::string> parts;
  for (const fleet::Gpu& gpu : stock.gpus) {
    std::multiset<std::string> holders;
    for (const leases::Claim& claim : stock.claims) {
      const Lease* lease = claim.gpu == gpu.uuid ? stock.lease(claim.lease) : nullptr;
      if (lease != nullptr)
        holders.insert(fmt::format("{} {} {} {}", claim.eighths.count, name_of(claim.isolation),
                                   lease->state == protocol::LeaseState::active,
                                   lease->terms.interruptible));
    }
    parts.insert(fmt::format("{} {} {} {} {} {}", name_of(stock.state_of(gpu)),
                             stock.is_under_repair(gpu.uuid), gpu.facts.cpu_millis,
                             gpu.facts.host_memory_bytes, gpu.facts.bytes_per_eighth.value_or(0),
                             fmt::join(holders, ",")));
  }
  return digest_of(
      fmt::format("{} {} {} {} {} {} {} {}", outline, stock.node.online, stock.node.is_healthy(),
                  stock.node.host.simulated, stock.off_sale_reasons(policy).empty(), room.off_sale,
                  free_disk(room, {.disk_period = {stock.now}}) / kGiB, fmt::join(parts, ";")));
}

struct Sample {
  NodeId node;
  int64_t alike = 0;
};
SUBLET_RECORD(Sample, node, alike)

}  // namespace

planning::Room Stock::room(const Policy& policy) const {
  planning::Room room{.node = node.id,
                      .location = node.location(),
                      .cuda = node.host.cuda_version,
                      .off_sale = !fleet::off_sale_reasons(node, policy).empty() ||
                                  has_hold(HoldKind::repair) || has_hold(HoldKind::drift) ||
                                  has_hold(HoldKind::reboot),
                      .disk_bytes = node.host.disk_bytes,
                      .free_ports = fleet::port_range(node, policy).size(),
                      .free_addresses = kAddressesPerNode - 2,
                      .degraded = has_hold(HoldKind::rail),
                      .features = node.host.features,
                      .rocm = node.host.rocm_version};
  if (node.reliability < 850'000) room.unreliability = node.reliability < 700'000 ? 2 : 1;
  room.cards.reserve(gpus.size());
  for (const fleet::Gpu& gpu : gpus) {
    const planning::CardKind kind{gpu.facts.model, gpu.facts.classes, gpu.facts.mig_profiles,
                                  gpu.facts.memory_bytes};
    room.cards.push_back(card_of(policy, *this, gpu));
    room.cards.back().kind =
        static_cast<int>(std::ranges::find(room.kinds, kind) - room.kinds.begin());
    if (room.cards.back().kind == std::ssize(room.kinds)) room.kinds.push_back(kind);
  }
  room.disks.reserve(leases.size());
  int64_t in_volumes = 0;
  for (const fleet::DiskClaim& claim : volumes) in_volumes += claim.bytes;
  if (in_volumes > 0) room.disks.push_back({in_volumes});
  for (const Lease& lease : leases) {
    room.disks.push_back(disk_of(policy, lease, now));
    // Its drives are still its own.
    room.off_sale |= lease.is_metal() && lease.goal && !lease.address;
    if (!lease.address && !lease.booking) continue;
    if (room.has(protocol::Feature::vms))
      room.occupants.push_back(
          {lease.terms.one_tenant_per_host ? std::optional(lease.org) : std::nullopt,
           {lease.booking ? lease.booking->starts_at : Time(),
            occupied_until(policy, lease, now)}});
    room.free_ports -= 1 + std::ssize(lease.pod.ports);
    --room.free_addresses;
  }
  for (const leases::Hold& hold : holds) {
    if (hold.kind == HoldKind::maintenance) room.windows.push_back({hold.begins_at, hold.ends_at});
    if (hold.kind == HoldKind::queue) room.kept_for = hold.lease;
  }
  return room;
}

Result<bool> file_room(Tx& tx, const Policy& policy, const Stock& stock) {
  if (stock.node.supplier) return shelve_supplied(tx, policy, stock);
  const planning::Room room = stock.room(policy);
  const bool evictable = std::ranges::any_of(
      stock.leases, [](const Lease& lease) { return lease.terms.interruptible; });
  const bool in_doubt = std::ranges::any_of(stock.holds, [&](const leases::Hold& hold) {
    return stock.doubt_about(policy, hold).has_value();
  });
  const std::string outline = digest_of(json::print(room.outline()));
  return TRY(tx.execute(
             "INSERT INTO rooms (node, outline, likeness, place, evictable, in_doubt, room) VALUES "
             "(?, ?, ?, ?, ?, ?, ?) "
             "ON CONFLICT (node) DO UPDATE SET outline = excluded.outline, likeness = "
             "excluded.likeness, place = excluded.place, "
             "evictable = excluded.evictable, in_doubt = excluded.in_doubt, room = excluded.room "
             "WHERE rooms.room <> excluded.room OR rooms.in_doubt <> excluded.in_doubt OR "
             "rooms.outline <> excluded.outline OR rooms.likeness <> excluded.likeness",
             stock.node.id, outline, likeness_of(policy, stock, room, outline),
             fmt::format("{}/{}", room.location.block.value_or(""),
                         text::join(room.location.switches, "/")),
             evictable, in_doubt, json::print(room, json::Writing::skip_empty))) > 0;
}

Result<std::vector<Stock>> sample_fleet(Tx& tx) {
  constexpr std::string_view kOwn = "FROM nodes WHERE supplier IS NULL AND removed = 0";
  auto samples = TRY(tx.select<Sample>(
      "SELECT MIN(node), COUNT(*) FROM rooms WHERE likeness > '' GROUP BY likeness"));
  int64_t roomless = TRY(tx.value<int64_t>(fmt::format("SELECT COUNT(*) {}", kOwn)));
  for (const Sample& sample : samples) roomless -= sample.alike;
  // Those that have never reported.
  if (roomless > 0)
    std::ranges::copy(
        TRY(tx.select<Sample>(fmt::format(
            "SELECT id, 1 {} AND NOT EXISTS (SELECT 1 FROM rooms WHERE node = id)", kOwn))),
        std::back_inserter(samples));
  std::ranges::sort(samples, {}, &Sample::node);
  std::vector<Stock> fleet;
  for (const Sample& sample : samples) {
    fleet.push_back(
        TRY(stock_of(tx, TRY(tx.find<fleet::Node>("WHERE id = ?", sample.node)).value())));
    fleet.back().alike = sample.alike;
  }
  return fleet;
}

Result<std::vector<planning::Room>> rooms(Tx& tx, Rooms which) {
  std::vector<planning::Room> all;
  for (const std::string& stored :
       TRY(tx.select<std::string>(fmt::format("SELECT room FROM rooms {} ORDER BY node",
                                              which == Rooms::all ? "" : "WHERE evictable = 1"))))
    all.push_back(TRY(json::parse<planning::Room>(stored)));
  return all;
}

Result<std::vector<planning::Room>> rooms_for(Tx& tx, const Policy& policy,
                                              const planning::Demand& demand) {
  if (!demand.is_supplied) return rooms(tx);
  return std::vector{
      TRY(stock_of(tx, *TRY(tx.find<fleet::Node>("WHERE id = ?", demand.node)))).room(policy)};
}

Result<std::vector<std::string>> outlines(Tx& tx) {
  return tx.select<std::string>(
      "WITH RECURSIVE found (outline) AS (SELECT MIN(outline) FROM rooms UNION ALL "
      "SELECT (SELECT MIN(outline) FROM rooms WHERE outline > found.outline) FROM found WHERE "
      "outline IS NOT NULL) "
      "SELECT outline FROM found WHERE outline IS NOT NULL");
}

Result<std::optional<NodeId>> first_node_with(Tx& tx, const std::string& outline) {
  const auto found = TRY(tx.select<NodeId>(
      "SELECT node FROM rooms WHERE outline = ? ORDER BY place, node LIMIT 1", outline));
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Result<std::optional<planning::Room>> outline_named(Tx& tx, const std::string& outline) {
  const auto found =
      TRY(tx.select<std::string>("SELECT room FROM rooms WHERE outline = ? LIMIT 1", outline));
  if (found.empty()) return std::nullopt;
  return TRY(json::parse<planning::Room>(found.front())).outline();
}

Result<std::vector<NodeId>> doubtful_nodes(Tx& tx) {
  return tx.select<NodeId>("SELECT node FROM rooms WHERE in_doubt = 1");
}

}  // namespace sublet::control::capacity
