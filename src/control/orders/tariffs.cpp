#include "control/orders/tariffs.hpp"

#include "control/catalog/listings.hpp"
#include "control/catalog/prices.hpp"
#include "control/catalog/suppliers.hpp"
#include "control/contracts/accounts.hpp"

namespace sublet::control::orders {
namespace {

using protocol::Term;
using protocol::Wish;

Tariff plain_tariff(const catalog::Offer& offer, const Wish& wish, Term term) {
  return {offer,
          {.offer = offer.id,
           .product = offer.product,
           .isolation = offer.isolation,
           .gpu_model = offer.gpu_model,
           .lends_idle_time = offer.lends_idle_time,
           .interruptible = term == Term::interruptible},
          wish.region};
}

// `terms` has the floor as its price.
Result<> take_bid(leases::Terms& terms, std::optional<Money> bid, std::optional<Money> on_demand) {
  if (!bid) return {};
  if (!terms.interruptible) return invalid("bid: only an interruptible lease is bid for");
  TRY(about("bid", catalog::check_price(*bid)));
  if (*bid < *terms.list_price)
    return fail(ErrorKind::conflict, "bid_too_low", "bid: the floor is {}", *terms.list_price);
  if (on_demand && *bid >= *on_demand)
    return invalid("bid: for {} you can have it on demand, with no interruption", *on_demand);
  terms.list_price = bid;
  terms.is_bid = true;
  return {};
}

Result<Tariff> of_offer(Tx& tx, const OrgId& buyer, const Wish& wish, Term term) {
  Tariff tariff = plain_tariff(TRY(catalog::offer_on_sale(tx, wish.offer, buyer)), wish, term);
  auto& [offer, terms, region] = tariff;
  const protocol::Contract contract = TRY(contracts::account(tx, buyer)).contract;
  const protocol::Prices prices = TRY(catalog::prices_at(tx, offer.id, tx.now())).prices;
  const auto own = catalog::price_for(prices, term);
  if (term == Term::interruptible && !own)
    return fail(ErrorKind::invalid, "unknown_term", "term: offer {} is not sold as interruptible",
                offer.id);
  if (offer.terms_only && (term == Term::on_demand || (term == Term::reserved && !own)))
    return invalid("term: offer {} is sold only for fixed terms; `sublet offers` lists them",
                   offer.id);
  terms.by_the_minute =
      !is_fixed(term) && term != Term::reserved && offer.billed_by == protocol::BillingUnit::minute;
  terms.discount = offer.discount_under(contract);
  terms.list_price = own || is_fixed(term) ? own : prices.price_per_gpu_hour;
  terms.meters = prices.meters;
  terms.setup_fee = prices.setup_fee;
  terms.early_end = offer.early_end;
  terms.use = contract.use;
  terms.service_level = offer.service_level;
  terms.one_tenant_per_host = offer.one_tenant_per_host;
  TRY(take_bid(terms, wish.bid, prices.price_per_gpu_hour));
  return tariff;
}

Result<bool> are_one_party(Tx& tx, const OrgId& buyer, const OrgId& supplier) {
  return buyer == supplier ||
         TRY(tx.value<int64_t>("SELECT COUNT(*) FROM members WHERE org = ? AND user_id IN (SELECT "
                               "user_id FROM members WHERE org = ?)",
                               buyer, supplier)) > 0;
}

// No discount applies, since the price is not the operator's to cut.
Result<Tariff> of_listing(Tx& tx, const Policy& policy, const OrgId& buyer, const Wish& wish,
                          Term term) {
  const auto listing = TRY(catalog::find_listing(tx, wish.offer));
  if (!listing)
    return fail(ErrorKind::invalid, "unknown_offer",
                "offer: there is no {}; `sublet market` lists what is on sale", wish.offer);
  if (const auto why = listing->why_not_on_sale(tx.now()))
    return fail(ErrorKind::conflict, "listing_changed", "offer: the node cannot be had, because {}",
                *why);
  if (wish.nodes > 1) return invalid("nodes: a listing is of one node");
  Tariff tariff = plain_tariff(listing->as_offer(), wish, term);
  tariff.terms.list_price = listing->price_for(term);
  if (!tariff.terms.list_price)
    return fail(ErrorKind::invalid, "unknown_term", "term: this listing is sold only {}",
                !listing->terms->floor               ? "on demand"
                : listing->terms->price_per_gpu_hour ? "on demand or as interruptible"
                                                     : "as interruptible");
  leases::Supply& supply = tariff.terms.supply.emplace(listing->id, listing->node, listing->org,
                                                       listing->host, listing->supplier);
  supply.notice = *listing->terms->notice;
  supply.cost = listing->cost;
  if (listing->host == protocol::HostKind::supplier) {
    supply.take_rate = TRY(catalog::supplier(tx, listing->org)).rate_under(policy.market);
    supply.is_own = TRY(are_one_party(tx, buyer, listing->org));
    tariff.terms.service_level = policy.market.service_level;
  }
  TRY(take_bid(tariff.terms, wish.bid, listing->terms->price_per_gpu_hour));
  return tariff;
}

// It pays the floor, by the second and with nothing added, so that both sides can work out the
// bill.
Result<Tariff> of_partner(Tx& tx, const catalog::Partner& partner, const Wish& wish, Term term) {
  if (wish.offer != partner.offer || term != Term::interruptible || wish.nodes > 1)
    return invalid("offer: a partner orders {}, as interruptible and on one node", partner.offer);
  if (!partner.on_sale)
    return fail(ErrorKind::conflict, "listing_changed",
                "the operator is offering you no capacity now");
  if (wish.bid && *wish.bid < partner.floor)
    return fail(ErrorKind::conflict, "bid_too_low", "bid: the floor is {}", partner.floor);
  Tariff tariff = plain_tariff(*TRY(catalog::find_offer(tx, partner.offer)), wish, term);
  tariff.terms.list_price = partner.floor;
  tariff.terms.is_partners = true;
  tariff.region = partner.region;
  return tariff;
}

}  // namespace

Result<Tariff> tariff_for(Tx& tx, const Policy& policy, const OrgId& buyer, const Wish& wish,
                          Term term) {
  if (const auto partner = TRY(catalog::find_partner(tx, buyer)))
    return of_partner(tx, *partner, wish, term);
  return ListingId::parse(wish.offer) ? of_listing(tx, policy, buyer, wish, term)
                                      : of_offer(tx, buyer, wish, term);
}

}  // namespace sublet::control::orders
