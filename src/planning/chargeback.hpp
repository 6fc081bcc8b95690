// Divides the price of a cluster's cards among its teams, so that the lines add up to it exactly.
#pragma once

#include <set>

#include "planning/card_prices.hpp"

namespace sublet::planning {

struct ChargebackTerms {
  Time from, to;
  CardPrices prices;
  protocol::CostBasis basis{};
  protocol::CostGrouping by{};
  std::set<protocol::CostKind> spread;
  std::string currency = "USD";
  int currency_decimals = 2;
  size_t most_holdings = 10;
};

// `days` are in order, and lie within the terms' period.
Result<protocol::Chargeback> charge_back(std::span<const protocol::RollUp> days,
                                         const ChargebackTerms& terms);

}  // namespace sublet::planning
