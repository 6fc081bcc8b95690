#include "control/scheduling/seating.hpp"

#include "base/wording.hpp"
#include "control/capacity/rooms.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/timeline.hpp"
#include "control/products/pod.hpp"
#include "planning/topology.hpp"

namespace sublet::control::scheduling {
namespace {

using leases::Lease;

Result<> pin(Tx& tx, const Lease& member, capacity::Stock& stock, const Site& site,
             const std::string& gpu, const planning::Period& period) {
  leases::Hold hold{.kind = leases::HoldKind::pin,
                    .node = stock.node.id,
                    .begins_at = period.from,
                    .ends_at = period.until,
                    .gpu = gpu,
                    .lease = member.id};
  // A share names itself, since a pin that names nobody takes the whole GPU.
  if (member.hardware.share) hold.evicts.push_back(member.id);
  for (const leases::Claim& claim : stock.claims) {
    if (member.hardware.share && claim.gpu == gpu &&
        site.opening.victims.contains(stock.lease(claim.lease)->whole()))
      hold.evicts.push_back(claim.lease);
  }
  stock.holds.push_back(TRY(leases::add_hold(tx, std::move(hold))));
  return {};
}

Result<> take_spares(Tx& tx, capacity::Stock& stock, std::span<const std::string> gpus) {
  const auto is_taken = [&](const leases::Hold& hold) {
    return hold.kind == leases::HoldKind::spare && std::ranges::count(gpus, *hold.gpu) > 0;
  };
  for (const leases::Hold& hold : stock.holds) {
    if (is_taken(hold)) TRY(leases::drop_hold(tx, hold.id));
  }
  std::erase_if(stock.holds, is_taken);
  return {};
}

std::string what_is_reserved(const Policy& policy, const Lease& member, bool is_future, Time now) {
  const std::string nodes =
      member.leader && member.rank == 0 ? fmt::format("{} nodes of ", member.needs.nodes) : "";
  const std::string when = is_future ? " from " + in_words(member.booking->starts_at) : "";
  return fmt::format(
      "Reserved {}{} × {}{}{} at {} {} a GPU-hour.{}", nodes, member.eighths,
      member.hardware.gpu_model, member.hardware.simulated ? " (simulated)" : "", when,
      leases::period_at(member, now).price_per_gpu_hour, policy.billing.currency,
      member.booking && !is_future ? fmt::format(" Interruptible leases have {} to leave them.",
                                                 in_words(policy.placement.notice))
                                   : "");
}

}  // namespace

std::vector<std::string> fit_out(Lease& member, const Site& site) {
  const auto& [stock, opening] = site;
  std::vector<const protocol::GpuFacts*> candidates, chosen;
  candidates.reserve(opening.cards.size());
  for (const int card : opening.cards) candidates.push_back(&stock.gpus[card].facts);
  for (const size_t index :
       planning::closest_gpus(candidates, std::max<int64_t>(member.eighths.whole(), 1)))
    chosen.push_back(candidates[index]);

  // A lease that has run keeps the disk that it has.
  const int64_t disk_bytes =
      member.was_active ? member.hardware.resources.disk_bytes : opening.disk_bytes;
  member.node = stock.node.id;
  leases::Hardware& has = member.hardware = {.gpu_model = chosen.front()->model,
                                             .simulated = stock.node.host.simulated,
                                             .resources = {.disk_bytes = disk_bytes},
                                             .topology = {{stock.node.location()}}};
  const int64_t eighths = member.eighths_of_each_gpu().count;
  std::vector<std::string> gpus;
  for (const protocol::GpuFacts* gpu : chosen) {
    gpus.push_back(gpu->uuid);
    has.resources.cpu_millis += gpu->cpu_millis * eighths / Eighths::kPerGpu;
    has.resources.memory_bytes += gpu->host_memory_bytes * eighths / Eighths::kPerGpu;
    has.topology->numa_nodes.push_back(gpu->numa_node);
    std::vector<std::string>& links = has.topology->links.emplace_back();
    for (const protocol::GpuFacts* other : chosen)
      links.push_back(other->index >= 0 && other->index < std::ssize(gpu->links)
                          ? gpu->links[other->index]
                          : "?");
    for (const protocol::ShareSize& size : capacity::sizes_of(*gpu, member.terms.isolation)) {
      if (size.gpus == member.eighths)
        has.share = {member.terms.isolation, eighths, size.memory_bytes,
                     member.terms.lends_idle_time, opening.first_eighth};
    }
  }
  return gpus;
}

Result<> seat(Tx& tx, const Policy& policy, std::span<Lease> members, std::span<Site> sites,
              const planning::Demand& demand) {
  const Time now = tx.now();
  const bool waits =
      demand.is_future || members.front().booking ||
      std::ranges::any_of(sites, [](const Site& site) { return !site.opening.victims.empty(); });
  for (size_t rank = 0; rank < members.size(); ++rank) {
    Lease& member = members[rank];
    capacity::Stock& stock = sites[rank].stock;
    const std::vector<std::string> gpus = fit_out(member, sites[rank]);
    TRY(take_spares(tx, stock, gpus));
    Duration allowed = policy.leases.start_timeout;
    if (waits) {
      for (const std::string& gpu : gpus)
        TRY(pin(tx, member, stock, sites[rank], gpu, demand.period));
      member.booking = {demand.period.from, member.booking ? member.booking->risk : std::nullopt};
      // A reservation that is late can still be had for the rest of its period.
      allowed = member.rental && member.rental->booked ? member.rental->ends_at() - now
                                                       : policy.placement.notice + allowed;
      if (!demand.is_future || !stock.claims.empty()) TRY(leases::wake_all_on(tx, stock.node.id));
    } else {
      member.address = TRY(products::pick_address(tx, policy, stock.node, stock.leases, member));
      for (leases::Claim& claim : TRY(leases::claim(tx, member, gpus)))
        stock.claims.push_back(std::move(claim));
    }
    TRY(member.state == protocol::LeaseState::reserved
            ? leases::save(tx, member)
            : leases::move(tx, member, protocol::LeaseState::reserved,
                           what_is_reserved(policy, member, demand.is_future, now), allowed));
    std::erase_if(stock.leases, [&](const Lease& each) { return each.id == member.id; });
    stock.leases.push_back(member);
    TRY(capacity::file_room(tx, policy, stock));
  }
  return {};
}

}  // namespace sublet::control::scheduling
