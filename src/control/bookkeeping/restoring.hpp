// What a database that has come back from a backup needs before a server may use it.
#pragma once

#include "control/policy/policy.hpp"
#include "store/tx.hpp"

namespace sublet::control::bookkeeping {

constexpr int64_t kNumbersInSeries = 1'000'000;

// Takes every node off sale until it reports. Invoices, credit notes and payouts go on in a new
// series, since numbers may have been given out after the backup. Returns the series, which is
// today's date, as YYMMDD, unless that has been used or another is given.
Result<int64_t> begin_epoch(Tx& tx, const Policy& policy, std::optional<int64_t> series);

}  // namespace sublet::control::bookkeeping
