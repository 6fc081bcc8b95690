// An offer as buyers see it: what comes with it, and how much of it is left.
#pragma once

#include "control/orders/stock.hpp"

namespace sublet::control::orders {

protocol::Offer view_of(const Policy& policy, const catalog::Offer& offer,
                        std::span<const Stock> fleet);

}  // namespace sublet::control::orders
