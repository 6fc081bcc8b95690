// Pays suppliers what they have earned. A payout never changes.
#pragma once

#include "control/catalog/suppliers.hpp"
#include "control/identity/keyring.hpp"
#include "protocol/payouts.hpp"
#include "store/database.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::PayoutRun> =
    "payout_runs";

namespace sublet::control::billing {

struct StoredPayout {
  static constexpr std::string_view kTable = "payouts";
  Result<protocol::Payout> read() const;

  PayoutId id;
  OrgId org;
  PayoutRunId run;
  int64_t number = 0;
  Money total;
  RawJson body;
  std::string signature;
};
SUBLET_RECORD(StoredPayout, id, org, run, number, total, body, signature)

Result<protocol::Supplier> view_of(Tx& tx, const Policy& policy, const catalog::Supplier& supplier);

// Each supplier has a transaction of its own. Those that a crash leaves out are in the next run.
Result<protocol::PayoutRun> run_payouts(store::Database& database, const Policy& policy,
                                        const identity::Keyring& keys);
// With no `org`, anybody's.
Result<StoredPayout> payout(Tx& tx, const std::optional<OrgId>& org, std::string_view id);
Result<protocol::PayoutEvidence> evidence_for(Tx& tx, const StoredPayout& payout);
// A CSV row for each transfer that the run calls for.
Result<std::string> bank_file(Tx& tx, std::string_view run);

}  // namespace sublet::control::billing
