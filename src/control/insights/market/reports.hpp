// The market's analytics, and the prices that they suggest.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/analytics.hpp"
#include "protocol/suppliers.hpp"
#include "store/tx.hpp"

namespace sublet::control::insights::market {

Result<protocol::Analytics> analytics(Tx& tx, const Policy& policy,
                                      const protocol::AnalyticsQuery& query);
// A row for each number, and for each finding.
std::string analytics_csv(const protocol::Analytics& page);
Result<protocol::MarketMetrics> metrics(Tx& tx, const Policy& policy,
                                        const protocol::AnalyticsQuery& query);
Result<std::vector<protocol::PriceGuide>> price_guides(Tx& tx);

}  // namespace sublet::control::insights::market
