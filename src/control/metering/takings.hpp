// What the market makes of a charge: a supplier's part of it, and the weekly sums behind the
// analytics.
#pragma once

#include "control/leases/lease.hpp"
#include "control/ledger/ledger.hpp"
#include "protocol/payouts.hpp"

namespace sublet::control::metering {

struct StoredEarning {
  static constexpr std::string_view kTable = "earnings";
  EventId id;
  OrgId org;  // The supplier.
  LeaseId lease;
  bool is_own = false;
  Time earned_at;  // The hold runs from here. What is taken back has none.
  int64_t micros = 0;
  RawJson body;
  std::optional<PayoutId> payout;
};
SUBLET_RECORD(StoredEarning, id, org, lease, is_own, earned_at, micros, body, payout)

// The operator shares in usage and in its reversal. A credit is the supplier's alone.
Money fee_on(const protocol::Earning& earning);

// `sale` has no `listing`, `take_rate`, `fee` or `earned`. Needs the buyer's lock, and returns the
// transfer of any supplier's part, for the caller to post.
Result<ledger::Transfer> record_sale(Tx& tx, const OrgId& buyer, protocol::Earning sale);
Result<> record_token_sale(Tx& tx, const OrgId& buyer, const std::string& tariff, Time at,
                           Money amount);
// Marks a locked supplier's earnings as paid.
Result<> settle_earnings(Tx& tx, std::span<const StoredEarning> earnings, const PayoutId& payout);

}  // namespace sublet::control::metering
