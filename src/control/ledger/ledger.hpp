// The double-entry ledger. Every organisation has its own four accounts, so no row is shared.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "store/tx.hpp"

namespace sublet::control::ledger {

// funding: what the operator received or granted. wallet: prepaid and not yet delivered.
// revenue: delivered. rounding: invoices' differences from the exact accruals.
SUBLET_ENUM(Account, funding, wallet, revenue, rounding)

struct Transfer {
  static constexpr std::string_view kTable = "ledger_transfers";
  std::string id;  // That of the event or invoice which caused it, so none is posted twice.
  OrgId org;
  Account debit{};
  Account credit{};
  Money amount;
  Time at;
};
SUBLET_RECORD(Transfer, id, org, debit, credit, amount, at)

// A negative amount is stored as a transfer the other way. The caller holds the
// organisation's lock.
Result<> post(Tx& tx, Transfer transfer);
// Credits less debits.
Result<Money> balance(Tx& tx, const OrgId& org, Account account);

}  // namespace sublet::control::ledger
