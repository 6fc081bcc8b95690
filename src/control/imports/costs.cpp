#include "control/contracts/costs.hpp"
#include "control/imports/loading.hpp"
#include "planning/cost_sheet.hpp"
#include "planning/economics.hpp"

namespace sublet::control::imports {

Result<protocol::ImportReport> import_costs(Tx& tx, const BillingPolicy& policy,
                                            const protocol::Import& request) {
  const auto take = [&](const csv::Row& row) -> Result<protocol::ImportedRow> {
    const protocol::Cost cost = TRY(planning::cost_in(row));
    const auto before = TRY(tx.find<protocol::Cost>("WHERE name = ?", cost.name));
    TRY(contracts::set_cost(tx, cost));
    const bool is_capital = cost.category == protocol::CostCategory::capital;
    return protocol::ImportedRow{
        .name = cost.name,
        .action = action_from(before, cost),
        .detail = fmt::format(
            "{}: {} {} {}{}", name_of(cost.category), cost.amount, policy.currency,
            is_capital ? fmt::format("over {} months",
                                     cost.life_months.value_or(planning::kUsualLifeMonths))
            : cost.category == protocol::CostCategory::variable ? "a GPU-hour"
                                                                : "a month",
            cost.residual ? fmt::format(", with {}% left", *cost.residual) : "")};
  };
  return load(tx, policy, request, {planning::kCostColumns, take});
}

}  // namespace sublet::control::imports
