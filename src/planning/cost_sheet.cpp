#include "planning/cost_sheet.hpp"

#include "base/text.hpp"
#include "planning/economics.hpp"

namespace sublet::planning {

Result<protocol::Cost> cost_in(const csv::Row& row) {
  protocol::Cost cost{.name = row.cells.at("name"),
                      .amount = *TRY(row.get<Money>("amount")),
                      .life_months = TRY(row.get<int64_t>("life_months")),
                      .residual = TRY(row.get<Percent>("residual"))};
  TRY(about("category", shape_of<protocol::CostCategory>().from_text(
                            &cost.category, text::lower(row.cells.at("category")))));
  TRY(check(cost));
  return cost;
}

}  // namespace sublet::planning
