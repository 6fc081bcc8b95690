#include "control/orders/quotes.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/capacity/rooms.hpp"
#include "control/catalog/offers.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/pricing.hpp"
#include "control/orders/drafts.hpp"
#include "control/scheduling/demands.hpp"
#include "planning/rating.hpp"
#include "planning/shortage.hpp"

namespace sublet::control::orders {
namespace {

using leases::Lease;
using protocol::Wish;

// Tries changes to a wish on one snapshot of the fleet.
class Adviser {
 public:
  Adviser(Tx& tx, const Policy& policy, const OrgId& org, std::vector<planning::Room> rooms)
      : tx_(tx), policy_(policy), org_(org), rooms_(std::move(rooms)) {}

  planning::Demand demand_of(const Lease& lease) const {
    return scheduling::demand_of(policy_, lease, tx_.now());
  }
  std::optional<protocol::Shortage> shortage_of(const Lease& lease) const {
    // Its seller has the room until it is sold.
    return lease.terms.resold ? std::nullopt : planning::shortage_of(rooms_, demand_of(lease));
  }

  std::optional<Time> earliest_start(const Lease& lease) const {
    const planning::Demand demand = demand_of(lease);
    if (is_share(lease.terms.isolation)) return std::nullopt;
    return planning::earliest_start(rooms_, demand, std::max(demand.period.from, tx_.now() + 1min));
  }

  // The wish with its period moved to that start.
  static Wish moved(Wish wish, const Lease& lease, Time start) {
    const protocol::RentalPeriod& period = lease.rental->periods.back();
    wish.starts_at = start;
    if (wish.ends_at) wish.ends_at = start + (period.to - period.from);
    return wish;
  }

  // The smallest change of each kind that would find room.
  Result<std::vector<protocol::Alternative>> alternatives(const Wish& wish, const Lease& lease) {
    if (const auto start = lease.rental ? earliest_start(lease) : std::nullopt)
      suggest(moved(wish, lease, *start), "start at " + in_words(*start));
    for (Wish other = wish; lease.needs.nodes > 1 && other.within > protocol::Closeness::region;) {
      other.within = static_cast<protocol::Closeness>(static_cast<int>(*other.within) - 1);
      if (suggest(other, fmt::format("take nodes within one {}", name_of(*other.within)))) break;
    }
    if (Wish other = wish; std::exchange(other.region, std::nullopt))
      suggest(other, "take any region");
    suggest_fewer(wish, lease);
    if (Wish other = wish; !lease.rental && !lease.terms.interruptible) {
      other.term = protocol::Term::interruptible;
      suggest(other, "take an interruptible lease");
    }
    if (!lease.terms.supply) TRY(suggest_other_offers(wish, lease));
    return std::move(found_);
  }

 private:
  bool has_room(const Wish& wish) {
    const Result<Lease> lease = draft(tx_, policy_, org_, wish);
    return lease && !shortage_of(*lease);
  }

  bool suggest(const Wish& wish, std::string summary) {
    const bool fits = has_room(wish);
    if (fits) found_.push_back({std::move(summary), wish});
    return fits;
  }

  void suggest_fewer(const Wish& wish, const Lease& lease) {
    Wish other = wish;
    int low = 0;
    for (int high = static_cast<int>(lease.needs.nodes) - 1; low < high;) {
      other.nodes = (low + high + 1) / 2;
      has_room(other) ? low = *other.nodes : high = *other.nodes - 1;
    }
    other.nodes = low;
    if (low > 0) suggest(other, "take " + text::count_of(low, "node"));
    size_t largest = 1;
    for (const planning::Room& room : rooms_) largest = std::max(largest, room.cards.size());
    const int64_t step = is_share(lease.terms.isolation) ? 1 : Eighths::kPerGpu;
    other = wish;
    for (other.gpus = std::min(Eighths{wish.gpus.count - step},
                               Eighths::gpus(static_cast<int64_t>(largest)));
         other.gpus.count > 0; other.gpus.count -= step) {
      const std::string size = other.gpus.whole() == 0 ? fmt::format("{} of a GPU", other.gpus)
                                                       : text::count_of(other.gpus.whole(), "GPU");
      if (suggest(other,
                  fmt::format("take {}{}", size, lease.needs.nodes > 1 ? " on each node" : "")))
        return;
    }
  }

  // The two that are nearest in price.
  Result<> suggest_other_offers(Wish wish, const Lease& lease) {
    std::multimap<Money, std::pair<std::string, Money>> nearest;
    const auto offers = TRY(catalog::offers_on_sale(tx_, org_, {.limit = 50}));
    for (const catalog::Offer& offer : offers.rows) {
      wish.offer = offer.id;
      const Result<Lease> other = draft(tx_, policy_, org_, wish);
      if (offer.id == lease.terms.offer ||
          is_share(offer.isolation) != is_share(lease.terms.isolation) || !other ||
          shortage_of(*other))
        continue;
      const Money price = other->terms.price_per_gpu_hour,
                  gap = price - lease.terms.price_per_gpu_hour;
      nearest.emplace(std::max(gap, -gap), std::pair(offer.id, price));
    }
    for (int count = 0; const auto& [gap, offer] : nearest) {
      wish.offer = offer.first;
      if (++count <= 2)
        found_.push_back({fmt::format("take offer {}, at {} {} a GPU-hour", offer.first,
                                      offer.second, policy_.billing.currency),
                          wish});
    }
    return {};
  }

  Tx& tx_;
  const Policy& policy_;
  const OrgId& org_;
  std::vector<planning::Room> rooms_;
  std::vector<protocol::Alternative> found_;
};

}  // namespace

Result<protocol::Quote> quote(Tx& tx, const Policy& policy, const OrgId& org, const Wish& wish) {
  Lease lease = TRY(draft(tx, policy, org, wish));
  Adviser adviser(
      tx, policy, org,
      TRY(capacity::rooms_for(tx, policy, scheduling::demand_of(policy, lease, tx.now()))));
  protocol::Quote quote{.shortage = adviser.shortage_of(lease),
                        .currency = policy.billing.currency};
  quote.earliest_start =
      quote.shortage ? adviser.earliest_start(lease) : adviser.demand_of(lease).period.from;
  if (quote.shortage) {
    quote.shortage->can_wait &= !wish.starts_at && !wish.ends_at;
    quote.shortage->alternatives = TRY(adviser.alternatives(wish, lease));
    if (quote.earliest_start && lease.rental)
      lease = draft(tx, policy, org, Adviser::moved(wish, lease, *quote.earliest_start))
                  .value_or(lease);
  }
  const protocol::RentalPeriod period = leases::period_at(lease, tx.now());
  const auto for_all_nodes = [&](int64_t seconds) {
    return planning::charge(period.price_per_gpu_hour, lease.eighths, seconds)
        .scaled(lease.needs.nodes, 1);
  };
  quote.term = period.term;
  quote.price_per_gpu_hour = period.price_per_gpu_hour;
  quote.price_per_hour = for_all_nodes(3600);
  if (!lease.rental) return quote;
  if (quote.earliest_start) quote.ends_at = period.to;
  quote.total =
      for_all_nodes((period.to - period.from) / 1s).rounded(policy.billing.currency_decimals);
  quote.free_to_cancel_until = lease.rental->free_to_cancel_until;
  return quote;
}

Result<protocol::Shortage> review_refusal(store::Database& database, const Policy& policy,
                                          const OrgId& org, const Wish& wish,
                                          protocol::Shortage refused) {
  const Lease lease = TRY(database.read([&](Tx& tx) -> Result<Lease> {
    Lease drafted = TRY(draft(tx, policy, org, wish));
    refused.alternatives = TRY(
        Adviser(
            tx, policy, org,
            TRY(capacity::rooms_for(tx, policy, scheduling::demand_of(policy, drafted, tx.now()))))
            .alternatives(wish, drafted));
    return drafted;
  }));
  refused.can_wait &= !wish.starts_at && !wish.ends_at;
  TRY(database.write([&](Tx& tx) {
    return leases::record_ask(tx, lease, leases::AskOutcome::refused, refused.constraint);
  }));
  return refused;
}

}  // namespace sublet::control::orders
