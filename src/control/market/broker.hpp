// Does an agent's work for each source's node: takes its desired state to the source, and files the
// report that an agent would. So leases, billing and outages treat a source as they do any node.
#pragma once

#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::market {

// A source that cannot be reached files no report, and so falls silent.
Result<> deal_with_sources(store::Database& database, const Policy& policy,
                           const crypto::Sealer& sealer, const std::stop_token& stop = {});

}  // namespace sublet::control::market
