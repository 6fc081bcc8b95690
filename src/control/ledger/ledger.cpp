#include "control/ledger/ledger.hpp"

namespace sublet::control::ledger {
namespace {

struct Held {
  Account account{};
  Money balance;
};
SUBLET_RECORD(Held, account, balance)

}  // namespace

Result<> post(Tx& tx, std::vector<Transfer> transfers) {
  std::map<Account, Money> changes;
  for (Transfer& transfer : transfers) {
    if (transfer.amount == Money()) continue;
    if (transfer.amount < Money()) {
      std::swap(transfer.debit, transfer.credit);
      transfer.amount = -transfer.amount;
    }
    transfer.at = tx.now();
    TRY(tx.insert(transfer));
    changes[transfer.debit] -= transfer.amount;
    changes[transfer.credit] += transfer.amount;
  }
  if (changes.empty()) return {};
  const OrgId& org = transfers.front().org;
  auto before = TRY(balances(tx, org));
  for (const auto& [account, change] : changes) {
    TRY(
        tx.execute("INSERT INTO ledger_balances (org, account, balance) VALUES (?, ?, ?) "
                   "ON CONFLICT (org, account) DO UPDATE SET balance = excluded.balance",
                   org, account, before[account] + change));
  }
  return {};
}

Result<std::map<Account, Money>> balances(Tx& tx, const OrgId& org) {
  std::map<Account, Money> all;
  for (const Held& held :
       TRY(tx.select<Held>("SELECT account, balance FROM ledger_balances WHERE org = ?", org)))
    all[held.account] = held.balance;
  return all;
}

Result<Money> balance(Tx& tx, const OrgId& org, Account account) {
  return TRY(balances(tx, org))[account];
}

}  // namespace sublet::control::ledger
