#include "control/orders/drafts.hpp"

#include "base/wording.hpp"
#include "control/catalog/offers.hpp"
#include "control/contracts/accounts.hpp"
#include "control/lifecycle/rentals.hpp"
#include "planning/rating.hpp"
#include "planning/room.hpp"

namespace sublet::control::orders {
namespace {

using leases::Lease;
using protocol::Term;
using protocol::Wish;

constexpr int kMostNodes = 256;
constexpr Duration kFurthest = 400 * 24h;

Result<> check_shape(const catalog::Offer& offer, const Wish& wish) {
  if (!is_share(offer.isolation) && wish.gpus < Eighths::gpus(1)) {
    return invalid(
        "gpus: offer {} sells whole GPUs, so {} cannot be had; ask for 1 or more, or choose an "
        "offer of shares",
        offer.id, wish.gpus);
  }
  if (is_share(offer.isolation) && wish.gpus > Eighths::gpus(1)) {
    return invalid(
        "gpus: offer {} sells shares of one GPU, so the nearest size to {} is 1; for more, choose "
        "a dedicated offer",
        offer.id, wish.gpus);
  }
  if (wish.gpus > planning::kMostGpus)
    return invalid("gpus: ask for at most {}", planning::kMostGpus);
  if (wish.gpus.whole() % offer.lot != 0) {
    return invalid("gpus: offer {} is sold in lots of {}, so the nearest size above {} is {}",
                   offer.id, offer.lot, wish.gpus, (wish.gpus.whole() / offer.lot + 1) * offer.lot);
  }
  const int nodes = wish.nodes.value_or(1);
  if (nodes < 1 || nodes > kMostNodes) return invalid("nodes: use 1 to {}", kMostNodes);
  if (offer.product != protocol::Product::pod && nodes > 1)
    return invalid("nodes: VMs and servers are ordered one at a time; put them on one `network`");
  if (is_share(offer.isolation) && (nodes > 1 || wish.starts_at))
    return invalid("{}: that takes whole GPUs, and offer {} sells shares",
                   nodes > 1 ? "nodes" : "starts_at", offer.id);
  return wish.region ? about("region", check_slug(*wish.region)) : Result<>();
}

Result<> check_period(const Policy& policy, const Wish& wish, Term term, Time now) {
  // A quote's earliest start may be a moment old by the time that it is ordered.
  if (wish.starts_at && *wish.starts_at < now - 1min)
    return invalid("starts_at: {} has passed", in_words(*wish.starts_at));
  if (wish.ends_at && *wish.ends_at <= now)
    return invalid("ends_at: {} has passed", in_words(*wish.ends_at));
  // Less a little, for a minute that was counted from when the order was sent.
  if (wish.ends_at && *wish.ends_at < std::max(wish.starts_at.value_or(now), now) + 55s)
    return invalid("ends_at: it must be at least a minute after the start");
  if (wish.starts_at > now + policy.placement.book_ahead)
    return invalid("starts_at: a reservation can start up to {} ahead",
                   in_words(policy.placement.book_ahead));
  if (wish.ends_at > now + kFurthest)
    return invalid("ends_at: a reservation can end up to {} ahead", in_words(kFurthest));
  if (wish.ends_at && term != Term::reserved)
    return invalid("ends_at: give it or the term {}, and not both", name_of(term));
  if (!wish.ends_at && (term == Term::reserved || (wish.starts_at && !is_fixed(term))))
    return invalid("ends_at: a reservation needs an end, or a fixed `term`");
  if (wish.auto_renew && !is_fixed(term)) return invalid("auto_renew: only a fixed term renews");
  return {};
}

Result<std::optional<Money>> list_price(const catalog::Offer& offer, const protocol::Prices& prices,
                                        Term term) {
  const auto own = catalog::price_for(prices, term);
  if (term == Term::interruptible && !own)
    return fail(ErrorKind::invalid, "unknown_term", "term: offer {} is not sold as interruptible",
                offer.id);
  if (offer.terms_only && (term == Term::on_demand || (term == Term::reserved && !own)))
    return invalid("term: offer {} is sold only for fixed terms; `sublet offers` lists them",
                   offer.id);
  return own || is_fixed(term) ? own : prices.price_per_gpu_hour;
}

}  // namespace

Result<Lease> draft(Tx& tx, const Policy& policy, const OrgId& org, const Wish& wish) {
  const Time now = tx.now();
  const catalog::Offer offer = TRY(catalog::offer_on_sale(tx, wish.offer, org));
  const Term term = wish.term.value_or(wish.ends_at ? Term::reserved : Term::on_demand);
  TRY(check_shape(offer, wish));
  TRY(check_period(policy, wish, term, now));
  const protocol::Contract contract = TRY(contracts::account(tx, org)).contract;
  const protocol::Prices prices = TRY(catalog::prices_at(tx, offer.id, now)).prices;
  const bool has_end = is_fixed(term) || term == Term::reserved;
  Lease lease{
      .id = tx.new_id<LeaseId>(),
      .org = org,
      .terms = {.offer = offer.id,
                .product = offer.product,
                .isolation = offer.isolation,
                .gpu_model = offer.gpu_model,
                .by_the_minute = !has_end && offer.billed_by == protocol::BillingUnit::minute,
                .lends_idle_time = offer.lends_idle_time,
                .discount = offer.discount_under(contract),
                .list_price = TRY(list_price(offer, prices, term)),
                .meters = prices.meters,
                .setup_fee = prices.setup_fee,
                .early_end = offer.early_end,
                .use = contract.use,
                .interruptible = term == Term::interruptible,
                .service_level = offer.service_level,
                .one_tenant_per_host = offer.one_tenant_per_host},
      .eighths = wish.gpus,
      .pod = {.min_cuda = wish.min_cuda},
      .created_at = now,
      .needs = {.nodes = wish.nodes.value_or(1), .region = wish.region}};
  if (lease.needs.nodes > 1) {
    lease.leader = lease.id;
    lease.needs.within = wish.within.value_or(protocol::Closeness::region);
  }
  if (offer.disk_gib_per_gpu)
    lease.needs.disk_bytes = planning::disk_for(*offer.disk_gib_per_gpu * kGiB, lease.eighths);
  const auto whole_second = [](Time time) -> Time {
    return std::chrono::ceil<std::chrono::seconds>(time);
  };
  if (wish.ends_at || wish.starts_at > now) {
    TRY(lifecycle::book_term(tx, policy, lease, term,
                             whole_second(std::max(wish.starts_at.value_or(now), now)),
                             wish.ends_at.transform(whole_second)));
  } else if (has_end) {
    TRY(lifecycle::add_term(tx, lease, term));
  }
  if (has_end) lease.rental->auto_renew = wish.auto_renew;
  lease.terms.price_per_gpu_hour = lease.terms.discounted(*lease.terms.list_price);
  return lease;
}

}  // namespace sublet::control::orders
