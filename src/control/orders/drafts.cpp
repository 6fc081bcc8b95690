#include "control/orders/drafts.hpp"

#include "base/wording.hpp"
#include "control/catalog/offers.hpp"
#include "control/catalog/suppliers.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/orders/tariffs.hpp"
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

// It has the seller's terms, at the resale's price, and cannot be cancelled for nothing.
Result<Lease> draft_resale(Tx& tx, const Policy& policy, const OrgId& org, const Wish& wish,
                           const protocol::Relisting& relisting) {
  const lifecycle::Resale sale = TRY(lifecycle::resale_of(tx, policy, relisting));
  if (TRY(catalog::find_partner(tx, org))) return invalid("offer: a partner cannot buy a resale");
  if (sale.seller.org == org)
    return invalid("offer: this is your own relisting; withdraw it instead");
  if (wish.gpus != sale.seller.eighths || wish.nodes > 1)
    return invalid("gpus: this resale is of {} on one node, and is sold whole",
                   sale.seller.eighths);
  if (wish.term.value_or(Term::reserved) != Term::reserved || wish.starts_at || wish.ends_at ||
      wish.auto_renew || wish.bid)
    return invalid("offer: a resale has its own period and price, so give no term, times or bid");
  Lease lease{.id = tx.new_id<LeaseId>(),
              .org = org,
              .terms = sale.seller.terms,
              .eighths = wish.gpus,
              .pod = {.min_cuda = wish.min_cuda},
              .created_at = tx.now(),
              .needs = {.region = sale.seller.hardware.topology->location.region,
                        .disk_bytes = sale.seller.needs.disk_bytes}};
  lease.terms.list_price = lease.terms.price_per_gpu_hour = relisting.price_per_gpu_hour;
  lease.terms.discount.reset();
  lease.terms.setup_fee.reset();
  lease.terms.resold = relisting.id;
  TRY(lifecycle::book_term(tx, policy, lease, Term::reserved, sale.starts_at, relisting.ends_at));
  lease.rental->free_to_cancel_until = tx.now() - 1s;
  return lease;
}

}  // namespace

Result<Lease> draft(Tx& tx, const Policy& policy, const OrgId& org, const Wish& wish) {
  const Time now = tx.now();
  if (wish.offer.empty())
    return fail(ErrorKind::invalid, "missing_field",
                "offer: give one, or `needs` to take the best match");
  if (const auto relisting = ListingId::parse(wish.offer)
                                 ? TRY(tx.find<protocol::Relisting>("WHERE id = ?", wish.offer))
                                 : std::nullopt)
    return draft_resale(tx, policy, org, wish, *relisting);
  const Term term = wish.term.value_or(wish.bid       ? Term::interruptible
                                       : wish.ends_at ? Term::reserved
                                                      : Term::on_demand);
  const auto [offer, terms, region] = TRY(tariff_for(tx, policy, org, wish, term));
  TRY(check_shape(offer, wish));
  TRY(check_period(policy, wish, term, now));
  const bool has_end = is_fixed(term) || term == Term::reserved;
  Lease lease{.id = tx.new_id<LeaseId>(),
              .org = org,
              .terms = terms,
              .eighths = wish.gpus,
              .pod = {.min_cuda = wish.min_cuda},
              .created_at = now,
              .needs = {.nodes = wish.nodes.value_or(1), .region = region}};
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
