// The double-entry ledger. Every organisation has accounts of its own, so no row is shared.
#pragma once

#include <map>
#include <span>

#include "base/ids.hpp"
#include "base/money.hpp"
#include "store/tx.hpp"

namespace sublet::control::ledger {

// docs/billing.md says what each holds.
SUBLET_ENUM(Account, funding, wallet, revenue, rounding, cash, unbilled, tax, promotion,
            promotion_cost, supply_cost, payable)
SUBLET_ENUM(Cause, usage, fee, credit, payment, promotion, invoice, credit_note, supply, payout)

struct Transfer {
  static constexpr std::string_view kTable = "ledger_transfers";

  std::string id;  // Begins with that of its event or document, so none is posted twice.
  OrgId org;
  Cause cause{};
  Account debit{};
  Account credit{};
  Money amount;
  Time at;
};
SUBLET_RECORD(Transfer, id, org, cause, debit, credit, amount, at)

// They are all one organisation's, and the caller holds its lock. A negative amount is stored as
// a transfer the other way.
Result<> post(Tx& tx, std::vector<Transfer> transfers);

// Credits less debits.
Result<std::map<Account, Money>> balances(Tx& tx, const OrgId& org);
Result<Money> balance(Tx& tx, const OrgId& org, Account account);

}  // namespace sublet::control::ledger
