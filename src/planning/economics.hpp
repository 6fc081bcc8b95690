// From a fleet's size, rates and costs to its margin, its break-even and its cash.
#pragma once

#include "protocol/economics.hpp"

namespace sublet::planning {

constexpr int64_t kMostCosts = 1000;
constexpr int64_t kUsualLifeMonths = 48;

Result<> check_cost_amount(Money amount);
Result<> check_life(int64_t months);
Result<> check(const protocol::Cost& cost);

Result<protocol::Outlook> outlook_of(const protocol::CapacityPlan& plan, int currency_decimals = 2);

}  // namespace sublet::planning
