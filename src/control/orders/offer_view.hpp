// An offer as buyers see it: what comes with it, and how much of it is left.
#pragma once

#include "control/capacity/stock.hpp"
#include "control/catalog/offers.hpp"

namespace sublet::control::orders {

protocol::Offer view_of(const Policy& policy, const catalog::Offer& offer,
                        const protocol::PriceVersion& priced,
                        std::span<const capacity::Stock> fleet);
void take_off(Percent discount, protocol::Offer& offer);

}  // namespace sublet::control::orders
