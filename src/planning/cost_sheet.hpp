// Costs as rows of a CSV file.
#pragma once

#include "base/csv.hpp"
#include "protocol/economics.hpp"

namespace sublet::planning {

constexpr csv::Column kCostColumns[] = {{"name", csv::Kind::text, true, "item description"},
                                        {"category", csv::Kind::text, true, "type kind"},
                                        {"amount", csv::Kind::number, true, "cost price"},
                                        {"life_months", csv::Kind::number, false, "months"},
                                        {"residual", csv::Kind::share, false, "residualvalue"}};

Result<protocol::Cost> cost_in(const csv::Row& row);

}  // namespace sublet::planning
