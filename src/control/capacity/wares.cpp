#include "control/capacity/wares.hpp"

#include "control/capacity/rooms.hpp"
#include "control/capacity/shelf.hpp"
#include "control/catalog/listings.hpp"
#include "control/catalog/prices.hpp"
#include "planning/eviction.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::capacity {
namespace {

using protocol::Listing;
using protocol::Term;

struct Asking {
  std::optional<Money> price;
  std::optional<Money> floor;
};

// The least bid that wins the smallest lease there.
Money winning_bid(const planning::Room& room, planning::Demand demand, const catalog::Offer& offer,
                  Money floor) {
  demand.gpus = is_share(offer.isolation) ? std::min(Eighths{1}, largest_order(room, demand))
                                          : Eighths::gpus(offer.lot);
  if (obstacle(room, demand) || std::ssize(fitting_cards(room, demand)) >= demand.cards())
    return floor;
  const int64_t displaced = planning::cheapest_victims(room, demand).second;
  const int64_t raised =
      displaced * (Percent::kWhole + protocol::kBidStep.millionths) / Percent::kWhole;
  // Up to the next ten-thousandth.
  return std::max(floor, Money::of((raised + 99) / 100, 4));
}

// One for each term that it has room on.
std::vector<Listing> wares_in(const planning::Room& room, planning::Demand demand,
                              const catalog::Offer& offer, const Asking& asking) {
  demand.product = offer.product;
  demand.one_tenant_per_host = offer.one_tenant_per_host;
  demand.may_evict = true;
  const auto kind = std::ranges::find_if(
      room.kinds, [&](const planning::CardKind& each) { return serves(each, demand); });
  if (kind == room.kinds.end()) return {};
  Listing listing{.offer = offer.id,
                  .gpu_model = text::printable(kind->model),
                  .tier = planning::tier_of(kind->model),
                  .gpu_memory_bytes = kind->memory_bytes.value_or(0),
                  .cuda = room.rocm ? std::nullopt : std::optional(room.cuda),
                  .rocm = room.rocm,
                  .region = room.location.region,
                  .product = offer.product,
                  .isolation = offer.isolation};
  std::vector<Listing> all;
  const auto add = [&](Term term, Money price) {
    listing.term = term;
    listing.price_per_gpu_hour = price;
    listing.room = largest_order(room, demand, offer.disk_gib_per_gpu, offer.lot);
    if (is_share(offer.isolation)) listing.room = std::min(listing.room, Eighths::gpus(1));
    if (listing.room.count > 0) all.push_back(listing);
  };
  if (asking.price) add(Term::on_demand, *asking.price);
  if (!asking.floor) return all;
  listing.floor = asking.floor;
  const Money bid = winning_bid(room, demand, offer, *asking.floor);
  demand.outbids = outbid_by(bid);
  if (!asking.price || bid < *asking.price) add(Term::interruptible, bid);
  return all;
}

struct RegionRecord {
  std::string region;
  int64_t reliability = 0;
};
SUBLET_RECORD(RegionRecord, region, reliability)

}  // namespace

planning::Demand demand_now(const Policy& policy, std::string gpu_model,
                            protocol::Isolation isolation, Time now) {
  return {.gpu_model = std::move(gpu_model),
          .isolation = isolation,
          .period = {now},
          .undisturbed = {now, now + policy.placement.drain_ahead},
          .disk_period = {now}};
}

int64_t outbid_by(Money bid) {
  const __int128 scaled = __int128{bid.count(6)} * Percent::kWhole;
  return static_cast<int64_t>(scaled / (Percent::kWhole + protocol::kBidStep.millionths));
}

Result<bool> shelve_supplied(Tx& tx, const Policy& policy, const Stock& stock) {
  const catalog::Listing listing = TRY(catalog::listing_of(tx, stock.node.id));
  std::vector<Listing> wares;
  if (!listing.why_not_on_sale(stock.now) && !stock.node.removed) {
    const catalog::Offer offer = listing.as_offer();
    planning::Demand demand = demand_now(policy, offer.gpu_model, offer.isolation, stock.now);
    demand.undisturbed.until = stock.now + std::max<Duration>(*listing.terms->notice, 1ms);
    wares = wares_in(stock.room(policy), demand, offer,
                     {listing.terms->price_per_gpu_hour, listing.terms->floor});
  }
  for (Listing& each : wares) {
    each.host = listing.host;
    each.supplier = listing.supplier;
    each.reliability = {stock.node.reliability};
    each.notice = listing.terms->notice;
    each.ends_at = listing.terms->available_until;
    each.claimed = listing.claimed;
    each.measured = listing.verification.measured;
    each.simulated = stock.node.host.simulated;
  }
  return shelve(tx, stock.node.id.text(), wares);
}

Result<std::vector<Listing>> own_wares(Tx& tx, const Policy& policy) {
  std::vector<std::pair<catalog::Offer, Asking>> offers;
  for (catalog::Offer& offer :
       TRY(catalog::offers_on_sale(tx, std::nullopt, {.limit = 1000})).rows) {
    const protocol::Prices prices = TRY(catalog::prices_at(tx, offer.id, tx.now())).prices;
    const Asking asking{offer.terms_only ? std::nullopt : std::optional(prices.price_per_gpu_hour),
                        catalog::price_for(prices, Term::interruptible)};
    offers.emplace_back(std::move(offer), asking);
  }
  // An outline says nothing of bids, so the rooms that have any are read in full.
  std::vector<planning::Room> sample = TRY(rooms(tx, Rooms::evictable));
  for (const std::string& name : TRY(outlines(tx))) {
    if (auto outline = TRY(outline_named(tx, name))) {
      outline->node = TRY(first_node_with(tx, name));
      sample.push_back(*std::move(outline));
    }
  }
  std::map<std::string, Percent> records;
  for (const RegionRecord& each : TRY(tx.select<RegionRecord>(
           "SELECT region, CAST(SUM(reliability) / COUNT(*) AS BIGINT) FROM nodes WHERE supplier "
           "IS NULL AND removed = 0 GROUP BY region")))
    records[each.region] = {each.reliability / 1000 * 1000};
  std::map<std::tuple<std::string, Term, std::string, std::string>, std::pair<Listing, NodeId>>
      best;
  for (const auto& [offer, asking] : offers) {
    const planning::Demand demand = demand_now(policy, offer.gpu_model, offer.isolation, tx.now());
    for (const planning::Room& room : sample) {
      for (const Listing& found : wares_in(room, demand, offer, asking)) {
        auto& kept = best.try_emplace({offer.id, found.term, found.region, found.gpu_model}, found,
                                      *room.node)
                         .first->second;
        if (std::pair(-found.price_per_gpu_hour, found.room) >
            std::pair(-kept.first.price_per_gpu_hour, kept.first.room))
          kept = {found, *room.node};
      }
    }
  }
  std::vector<Listing> wares;
  for (auto& [key, kept] : best) {
    kept.first.reliability = records[kept.first.region];
    kept.first.simulated = TRY(fleet::node(tx, kept.second.text())).host.simulated;
    wares.push_back(std::move(kept.first));
  }
  return wares;
}

}  // namespace sublet::control::capacity
