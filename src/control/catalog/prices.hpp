// Each offer's prices, version by version. No version is ever changed.
#pragma once

#include <map>
#include <set>
#include "protocol/pricing.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::PriceVersion> =
    "offer_prices";

namespace sublet::control::catalog {

// The version in force at that time, or the first if the offer is younger.
Result<protocol::PriceVersion> prices_at(Tx& tx, const std::string& offer, Time time);
Result<store::PageOf<protocol::PriceVersion>> price_history(Tx& tx, const std::string& offer,
                                                            const store::PageRequest& page);

// Null if it is not sold on that term. Whether it is sold on demand is the offer's to say.
std::optional<Money> price_for(const protocol::Prices& prices, protocol::Term term);

Result<> check_price(Money price);
// Those above zero.
std::vector<std::pair<protocol::Item, Money>> unit_prices(const protocol::Prices& prices);

// Adds a version, unless those prices are in force by then anyway. The caller has locked the offer.
Result<> set_prices(Tx& tx, const std::string& offer, protocol::Prices prices, Time effective_at);

// The prices of all offers, by which a new one is judged.
class PriceRange {
 public:
  static Result<PriceRange> of(Tx& tx);
  void add(protocol::Item item, Money price);
  // A sentence on it, if it is not among `before` and is 100 times off the median of the others.
  // It has been added.
  std::optional<std::string> doubt(const protocol::Prices& before, protocol::Item item,
                                   Money price) const;

 private:
  std::map<protocol::Item, std::multiset<Money>> prices_;
};

}  // namespace sublet::control::catalog
