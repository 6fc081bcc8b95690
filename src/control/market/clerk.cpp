#include "control/market/clerk.hpp"

#include "control/capacity/shelf.hpp"
#include "control/capacity/wares.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/market/ratings.hpp"
#include "control/market/supplied_nodes.hpp"
#include "control/notifications/notices.hpp"
#include "control/scheduling/waiting.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::market {
namespace {

constexpr std::string_view kAbsentNodes =
    "SELECT id FROM nodes WHERE supplier IS NOT NULL AND removed = 0 AND (online = 0 OR "
    "reachable_since IS NULL)";

Result<std::vector<protocol::Listing>> wares_of(Tx& tx, const Policy& policy,
                                                const protocol::Relisting& relisting) {
  const Result<lifecycle::Resale> sale = lifecycle::resale_of(tx, policy, relisting);
  if (!sale && sale.error().kind == ErrorKind::conflict) return {};
  const leases::Lease lease = TRY(sale).seller;
  const fleet::Node node = *TRY(tx.find<fleet::Node>("WHERE id = ?", lease.node));
  protocol::Listing listing{
      .offer = relisting.id.text(),
      .term = protocol::Term::reserved,
      .gpu_model = lease.hardware.gpu_model,
      .tier = planning::tier_of(lease.hardware.gpu_model),
      .cuda = node.host.rocm_version ? std::nullopt : std::optional(node.host.cuda_version),
      .rocm = node.host.rocm_version,
      .region = node.region,
      .product = lease.terms.product,
      .room = lease.eighths,
      .price_per_gpu_hour = relisting.price_per_gpu_hour,
      .reliability = {node.reliability},
      .starts_at = sale->starts_at,
      .ends_at = relisting.ends_at,
      .simulated = node.host.simulated};
  listing.gpu_memory_bytes = TRY(fleet::memory_of_model(tx, node.id, listing.gpu_model));
  return std::vector{listing};
}

Result<> offer_replacement(Tx& tx, const Policy& policy, const leases::Lease& listed) {
  leases::Lease lease = TRY(leases::lock(tx, listed));
  if (lease.state != protocol::LeaseState::impaired) return {};
  lease.care.replacement_offered_at = tx.now();
  TRY(leases::save(tx, lease));
  const auto others = TRY(replacements_for(tx, lease));
  const std::string message = fmt::format(
      "Its host cannot be reached, and you are not billed meanwhile. {} Its disk cannot come with "
      "it.",
      others.empty()
          ? fmt::format("Nothing else like it is free now; `sublet reorder {}` takes the best that "
                        "comes free.",
                        lease.name)
          : fmt::format("`sublet reorder {}` starts it again on another {}, from {} {} a GPU-hour.",
                        lease.name, planning::short_name(others.front().gpu_model),
                        others.front().price_per_gpu_hour, policy.billing.currency));
  TRY(leases::note(tx, lease, message));
  return notifications::tell_tenant(
      tx,
      {protocol::NoticeType::lease_repair, lease.org, lease.project, lease.id.text(),
       fmt::format("Lease {} can be replaced", lease.name), message, "/leases/" + lease.id.text()});
}

}  // namespace

Result<> Clerk::shelve_own_wares() {
  const std::string owner = "operator";
  std::vector<protocol::Listing> wares;
  if (TRY(database_.read([&](Tx& tx) -> Result<bool> {
        wares = TRY(capacity::own_wares(tx, counter_.policy));
        return capacity::is_shelved(tx, owner, wares);
      })))
    return {};
  TRY(database_.write([&](Tx& tx) { return capacity::shelve(tx, owner, wares); }));
  return {};
}

Result<> Clerk::shelve_resales() {
  std::vector<LeaseId> stale;
  TRY(database_.read([&](Tx& tx) -> Result<> {
    for (const protocol::Relisting& each : TRY(tx.all<protocol::Relisting>(""))) {
      if (each.ends_at <= tx.now() ||
          !TRY(capacity::is_shelved(tx, each.lease.text(),
                                    TRY(wares_of(tx, counter_.policy, each)))))
        stale.push_back(each.lease);
    }
    return {};
  }));
  for (const LeaseId& id : stale) {
    TRY(database_.write([&](Tx& tx) -> Result<> {
      const leases::Lease lease = TRY(leases::lock(tx, *TRY(leases::find(tx, id))));
      const auto relisting = TRY(lifecycle::relisting_of(tx, id));
      if (!relisting || relisting->ends_at <= tx.now() ||
          relisting->ends_at != lease.rental->ends_at() ||
          lease.state >= protocol::LeaseState::releasing)
        return lifecycle::unlist(tx, id);
      TRY(capacity::shelve(tx, id.text(), TRY(wares_of(tx, counter_.policy, *relisting))));
      return {};
    }));
  }
  return {};
}

// One that asked to be replaced after a fault is, but never at a higher price.
Result<> Clerk::look_after(const leases::Lease& lease, Time now) {
  const Policy& policy = counter_.policy;
  const std::optional<Time>& offered = lease.care.replacement_offered_at;
  if (!offered)
    return database_.write([&](Tx& tx) { return offer_replacement(tx, policy, lease); });
  if (lease.care.on_fault != protocol::OnFault::replace ||
      now < *offered + policy.repair.move_after)
    return {};
  const auto others = TRY(database_.read(
      [&](Tx& tx) { return replacements_for(tx, lease, lease.terms.price_per_gpu_hour); }));
  if (others.empty()) return {};
  const Result<> moved = database_.write([&](Tx& tx) -> Result<> {
    TRY(tx.lock_placement());
    TRY(scheduling::lock_queue_and(tx, {lease.org}));
    if (TRY(leases::lock(tx, lease)).state != protocol::LeaseState::impaired) return {};
    if (TRY(reorder(tx, counter_, lease, others.front().offer)).terms.price_per_gpu_hour <=
        lease.terms.price_per_gpu_hour)
      return {};
    return fail(ErrorKind::conflict, "listing_changed", "the replacement's price rose meanwhile");
  });
  return moved || moved.error().kind < ErrorKind::rate_limited ? Result<>() : moved;
}

Result<> Clerk::look_after_the_stranded() {
  Time now;
  for (const leases::Lease& lease : TRY(database_.read([&](Tx& tx) {
         now = tx.now();
         return tx.all<leases::Lease>(fmt::format(
             "WHERE node IN ({}) AND ended_at IS NULL AND state = 'impaired' ORDER BY id",
             kAbsentNodes));
       })))
    TRY(look_after(lease, now));
  return {};
}

// Only its word could end its leases. One that is merely switched off and empty is left to its
// owner.
Result<> Clerk::write_off_the_gone() {
  for (const NodeId& node : TRY(database_.read([&](Tx& tx) -> Result<std::vector<NodeId>> {
         const Time since = tx.now() - counter_.policy.market.give_up_after;
         if (tx.now() < started_at_ + 2 * counter_.policy.fleet.silent_after) return {};
         return tx.select<NodeId>(
             fmt::format("{} AND online = 0 AND last_seen_at < ? AND key_digest <> '' AND "
                         "EXISTS (SELECT 1 FROM leases WHERE node = nodes.id AND ended_at IS NULL)",
                         kAbsentNodes),
             since);
       })))
    TRY(database_.write(
        [&](Tx& tx) { return remove_supplied_node(tx, counter_.policy, node, true); }));
  return {};
}

void Clerk::make_round() {
  log::succeeded(rate_nodes(database_, counter_.policy), "rate nodes");
  log::succeeded(shelve_own_wares(), "shelve the operator's offers");
  log::succeeded(shelve_resales(), "shelve resales");
  log::succeeded(look_after_the_stranded(), "offer replacements");
  log::succeeded(write_off_the_gone(), "write off suppliers' nodes");
}

}  // namespace sublet::control::market
