#include "control/capacity/spans.hpp"

#include "control/capacity/rooms.hpp"
#include "control/capacity/supply_weeks.hpp"
#include "control/catalog/listings.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::capacity {
namespace {

using protocol::CapacityUse;
using protocol::LeaseState;

// With the time as a parameter, SQLite would plan it afresh at each call, for the sake of a partial
// index.
const std::string kOpenOnNode = fmt::format("WHERE node = ? AND {}", kOpenSpans);

struct OnSale {
  std::string gpu_model;
  protocol::Isolation isolation{};
};
SUBLET_RECORD(OnSale, gpu_model, isolation)

std::optional<CapacityUse> fault_of(const fleet::Node& node, const fleet::Gpu& gpu) {
  if (!node.online || node.is_out_of_reach()) return CapacityUse::offline;
  if (!gpu.present) return CapacityUse::missing;
  return node.problems.empty() ? std::nullopt : std::optional(CapacityUse::node_fault);
}

CapacityUse use_by(const leases::Lease& lease, bool online, bool faulty) {
  const bool standby = lease.rental && lease.rental->standby;
  if (lease.state < LeaseState::active) return CapacityUse::starting;
  if (lease.state >= LeaseState::stopped && !standby) return CapacityUse::releasing;
  if (lease.state == LeaseState::impaired || !online || (standby && faulty))
    return CapacityUse::impaired;
  if (lease.terms.use == protocol::AccountUse::internal || lease.is_self_rented())
    return CapacityUse::internal;
  if (lease.terms.use == protocol::AccountUse::maintenance) return CapacityUse::maintenance;
  if (lease.terms.price_per_gpu_hour == Money()) return CapacityUse::free_of_charge;
  return standby ? CapacityUse::paid_standby : CapacityUse::paid;
}

CapacityUse why_unsold(const Policy& policy, const Stock& stock, const fleet::Gpu& gpu,
                       std::span<const OnSale> offers) {
  const fleet::Node& node = stock.node;
  // A supplier may do as it likes with a node that is not listed.
  if (node.supplier && offers.empty()) return CapacityUse::no_offer;
  if (const auto fault = fault_of(node, gpu)) return *fault;
  if (stock.is_under_repair(gpu.uuid)) return CapacityUse::repair;
  if (node.cordoned || stock.is_in_maintenance()) return CapacityUse::cordoned;
  if (!stock.off_sale_reasons(policy).empty() || stock.has_hold(leases::HoldKind::check, gpu.uuid))
    return CapacityUse::off_sale;
  if (stock.has_hold(leases::HoldKind::spare, gpu.uuid)) return CapacityUse::spare;
  if (stock.has_hold(leases::HoldKind::pin, gpu.uuid) || stock.has_hold(leases::HoldKind::queue))
    return CapacityUse::promised;
  const bool offered = std::ranges::any_of(offers, [&](const OnSale& offer) {
    return std::ranges::count(gpu.facts.classes, offer.isolation) > 0 &&
           planning::is_model(offer.gpu_model, gpu.facts.model);
  });
  return offered ? CapacityUse::unsold : CapacityUse::no_offer;
}

Result<std::vector<OnSale>> offers_for(Tx& tx, const fleet::Node& node) {
  if (!node.supplier)
    return tx.select<OnSale>("SELECT DISTINCT gpu_model, isolation FROM offers WHERE on_sale = 1");
  const catalog::Listing listing = TRY(catalog::listing_of(tx, node.id));
  if (listing.why_not_on_sale(tx.now())) return {};
  return std::vector<OnSale>{{"", *listing.terms->isolation}};
}

Result<std::vector<Span>> present_state(Tx& tx, const Policy& policy, const Stock& stock) {
  const fleet::Node& node = stock.node;
  const auto offers = TRY(offers_for(tx, node));
  std::vector<Span> spans;
  for (const fleet::Gpu& gpu : stock.gpus) {
    Span rest{.node = node.id,
              .gpu = gpu.uuid,
              .region = node.region,
              .gpu_model = gpu.facts.model,
              .gpu_use = why_unsold(policy, stock, gpu, offers),
              .eighths = Eighths::kPerGpu};
    const bool faulty = fault_of(node, gpu) || stock.is_under_repair(gpu.uuid);
    if (gpu.busy && !faulty && !stock.has_hold(leases::HoldKind::check, gpu.uuid))
      rest.gpu_use = CapacityUse::foreign_workload;
    for (const leases::Claim& claim : stock.claims) {
      if (claim.gpu != gpu.uuid) continue;
      const leases::Lease* holder = stock.lease(claim.lease);
      if (claim.quarantined || holder == nullptr) {
        if (!faulty) rest.gpu_use = CapacityUse::quarantined;
        continue;
      }
      spans.push_back({{},
                       node.id,
                       gpu.uuid,
                       node.region,
                       gpu.facts.model,
                       use_by(*holder, node.online, faulty || stock.is_in_maintenance()),
                       claim.eighths.count,
                       holder->org,
                       holder->project,
                       holder->id});
      rest.eighths -= claim.eighths.count;
    }
    if (rest.eighths > 0) spans.push_back(std::move(rest));
  }
  return spans;
}

}  // namespace

Result<> observe(Tx& tx, const Policy& policy, const NodeId& node, std::optional<Time> since) {
  const Stock stock = TRY(lock_stock(tx, node));
  TRY(file_room(tx, policy, stock));
  std::vector<Span> fresh = TRY(present_state(tx, policy, stock));
  const auto open = TRY(tx.all<Span>(kOpenOnNode, node));
  // One instant for the whole node, and never before an open span, so that hours add up.
  Time at = since.value_or(tx.now());
  for (const Span& span : open) at = std::max(at, span.began_at);
  std::vector<Span> ended;
  for (const Span& span : open) {
    if (std::erase_if(fresh, [&](const Span& each) { return each.facts() == span.facts(); }) > 0)
      continue;
    TRY(span.began_at == at
            ? tx.execute("DELETE FROM gpu_spans WHERE id = ?", span.id)
            : tx.execute("UPDATE gpu_spans SET ended_at = ? WHERE id = ?", at, span.id));
    ended.emplace_back(span).ended_at = at;
  }
  TRY(add_to_weeks(tx, node, ended));
  for (Span& span : fresh) {
    span.id = make_id("span", tx.now(), tx.random());
    span.began_at = at;
    span.supplied = stock.node.supplier.has_value();
    TRY(tx.insert(span));
  }
  return {};
}

}  // namespace sublet::control::capacity
