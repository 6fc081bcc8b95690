// Each fills in one page's figures, tables and findings.
#pragma once

#include "control/insights/market/measures.hpp"

namespace sublet::control::insights::market {

Result<> add_growth(protocol::Analytics& page, const History& history);
Result<> add_revenue(protocol::Analytics& page, History& history);
Result<> add_health(protocol::Analytics& page, History& history);
Result<> add_retention(protocol::Analytics& page, const History& history);
Result<> add_unit_economics(protocol::Analytics& page, History& history, int currency_decimals);

}  // namespace sublet::control::insights::market
