#include "control/market/matching.hpp"

#include "control/capacity/shelf.hpp"
#include "control/fleet/inventory.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/orders/admission.hpp"
#include "control/orders/drafts.hpp"
#include "control/orders/quotes.hpp"
#include "control/products/secrets.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/waiting.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::market {
namespace {

using protocol::LeaseOrder;
using protocol::Term;

// The shelf may be a moment behind, so so many of its best are tried.
constexpr int kMostCandidates = 16;

LeaseOrder aimed_at(LeaseOrder order, const protocol::Listing& listing) {
  if (order.needs && order.needs->region) order.region = order.needs->region;
  order.needs.reset();
  order.offer = listing.offer;
  if (listing.host == protocol::HostKind::operator_) order.region = listing.region;
  order.term = listing.term;
  if (listing.term == Term::interruptible && !order.bid) order.bid = listing.price_per_gpu_hour;
  return order;
}

Result<protocol::ListingQuery> query_for(const LeaseOrder& order) {
  protocol::ListingQuery query{
      *order.needs, order.gpus,
      order.term.value_or(order.bid ? Term::interruptible : Term::on_demand)};
  if (order.offer) return invalid("needs: give it or `offer`, and not both");
  if ((query.term != Term::on_demand && query.term != Term::interruptible) || order.starts_at ||
      order.ends_at || order.wait)
    return invalid(
        "needs: a best match starts now, on demand or as interruptible; for anything else, name an "
        "`offer`");
  query.limit = kMostCandidates;
  query.min_cuda = std::max(query.min_cuda, order.min_cuda);
  if (order.region) query.region = order.region;
  if (order.bid) query.max_price = std::min(query.max_price.value_or(*order.bid), *order.bid);
  query.operator_only |= order.nodes > 1 || order.network || order.public_address ||
                         !order.volumes.empty() || !order.security_groups.empty();
  return query;
}

struct Match {
  LeaseOrder order;
  std::optional<std::string> gpu_model;  // One of the operator's offers may cover several.
};

Result<std::optional<Match>> best_match(Tx& tx, const Counter& counter, const OrgId& buyer,
                                        const LeaseOrder& order) {
  const protocol::ListingQuery query = TRY(query_for(order));
  TRY(tx.lock_placement());
  TRY(scheduling::serve_before_newcomer(tx, counter.policy, counter.placer, {buyer}));
  for (const protocol::Listing& listing : TRY(capacity::search(tx, query)).items) {
    LeaseOrder aimed = aimed_at(order, listing);
    aimed.min_cuda = query.min_cuda;
    Result<leases::Lease> lease = orders::draft(tx, counter.policy, buyer, aimed.wish());
    if (!lease && lease.error().kind >= ErrorKind::rate_limited) TRY(lease);
    if (!lease || (query.max_price && lease->terms.list_price > query.max_price)) continue;
    if (!lease->terms.supply) lease->terms.gpu_model = listing.gpu_model;
    if (!std::holds_alternative<protocol::Shortage>(TRY(counter.placer.find(
            tx, counter.policy, scheduling::demand_of(counter.policy, *lease, tx.now())))))
      return Match{aimed, lease->terms.gpu_model};
  }
  return std::nullopt;
}

Result<protocol::Shortage> record_no_match(store::Database& database, const OrgId& buyer,
                                           const LeaseOrder& order,
                                           const protocol::Shortage& shortage) {
  TRY(database.write([&](Tx& tx) {
    const leases::Lease wanted{
        .id = tx.new_id<LeaseId>(),
        .org = buyer,
        .terms = {.offer = "best match",
                  .gpu_model = text::printable(order.needs->gpu_model.value_or("any"), 60)},
        .eighths = std::min(order.gpus, Eighths::gpus(64)),
        .needs = {.region = order.needs->region.transform(
                      [](const std::string& name) { return text::printable(name, 63); })}};
    return leases::record_ask(tx, wanted, leases::AskOutcome::refused, shortage.constraint);
  }));
  return shortage;
}

Result<LeaseOrder> order_like(Tx& tx, const crypto::Sealer& sealer, const leases::Lease& lease) {
  const leases::PodSpec& pod = lease.pod;
  const auto secrets = TRY(json::parse<products::Secrets>(TRY(sealer.open(*lease.sealed))));
  const auto keys = TRY(tx.select<std::string>(
      "SELECT public_key FROM ssh_keys WHERE org = ? AND lease = ? ORDER BY id", lease.org,
      lease.id));
  return LeaseOrder{
      .gpus = lease.eighths,
      .image = pod.image,
      .ssh_public_key = keys.empty() ? std::nullopt : std::optional(text::join(keys, "\n")),
      .name = fmt::format("{}-{}", lease.name.substr(0, 58), tx.random().token(4)),
      .project = lease.project.text(),
      .entrypoint = pod.entrypoint,
      .command = pod.command,
      .env = pod.env,
      .secrets = secrets.env,
      .ports = pod.ports,
      .registry_login = secrets.registry_login,
      .min_cuda = pod.min_cuda,
      .on_exit = pod.on_exit,
      .http_ports = pod.http_ports,
      .without_ssh_key = true,
      .region = lease.needs.region,
      .on_fault = lease.care.on_fault,
      .labels = pod.labels,
      .without_saved_keys = pod.without_saved_keys};
}

}  // namespace

Result<leases::Lease> place(Tx& tx, const Counter& counter, const identity::Tenant& tenant,
                            const LeaseOrder& order, Review& review) {
  const auto aimed = order.needs ? TRY(best_match(tx, counter, tenant.org, order)) : Match{order};
  if (!aimed) {
    const protocol::Shortage shortage{
        protocol::Constraint::gpus,
        "nothing that meets those needs has that many GPUs free; `sublet market` shows what does"};
    review = [org = tenant.org, order, shortage](store::Database& database) {
      return record_no_match(database, org, order, shortage);
    };
    return scheduling::no_room(shortage);
  }
  std::optional<orders::Refusal> refusal;
  Result<leases::Lease> placed = orders::place(tx, counter.policy, counter.placer, counter.sealer,
                                               tenant, aimed->order, refusal, aimed->gpu_model);
  if (refusal)
    review = [&policy = counter.policy, org = tenant.org, refusal](store::Database& database) {
      return orders::review_refusal(database, policy, org, refusal->wish, refusal->shortage);
    };
  return placed;
}

Result<std::vector<protocol::Listing>> replacements_for(Tx& tx, const leases::Lease& lease,
                                                        std::optional<Money> max_price) {
  if (!lease.terms.supply || !lease.node) return {};
  protocol::ListingQuery query{{.gpu_model = planning::short_name(lease.hardware.gpu_model),
                                .min_cuda = lease.pod.min_cuda,
                                .max_price = max_price,
                                .isolation = lease.terms.isolation},
                               lease.eighths,
                               lease.terms.interruptible ? Term::interruptible : Term::on_demand};
  query.limit = 6;
  query.region = lease.needs.region;
  if (const int64_t bytes = TRY(fleet::memory_of_model(tx, *lease.node, lease.hardware.gpu_model)))
    query.min_memory_gib = bytes / kGiB;
  std::vector<protocol::Listing> found = TRY(capacity::search(tx, query)).items;
  std::erase_if(found,
                [&](const protocol::Listing& each) { return each.offer == lease.terms.offer; });
  return found;
}

Result<leases::Lease> reorder(Tx& tx, const Counter& counter, const leases::Lease& listed,
                              const std::optional<std::string>& offer) {
  TRY(tx.lock_placement());
  TRY(scheduling::serve_before_newcomer(tx, counter.policy, counter.placer, {listed.org}));
  leases::Lease old = TRY(leases::lock(tx, listed));
  if (!old.terms.supply || !old.node || old.state >= protocol::LeaseState::releasing)
    return fail(ErrorKind::conflict, "wrong_state",
                "only a live lease on a third party's host is ordered again; otherwise see `sublet "
                "replace`");
  const auto candidates = TRY(replacements_for(tx, old));
  const auto chosen =
      offer ? std::ranges::find(candidates, *offer, &protocol::Listing::offer) : candidates.begin();
  if (chosen == candidates.end())
    return fail(ErrorKind::conflict, "insufficient_capacity", "{} has room for {} × {} now",
                offer ? "that is not a listing that" : "nothing else", old.eighths,
                old.hardware.gpu_model);
  const LeaseOrder order = aimed_at(TRY(order_like(tx, counter.sealer, old)), *chosen);
  TRY(lifecycle::release(
      tx, old,
      fmt::format("Terminating, because {} takes its place. Nothing more is billed.",
                  *order.name)));
  Review unused;
  leases::Lease lease = TRY(place(tx, counter, {old.org}, order, unused));
  TRY(leases::note(tx, lease,
                   fmt::format("It takes the place of {}, with an empty disk.", old.name)));
  return lease;
}

}  // namespace sublet::control::market
