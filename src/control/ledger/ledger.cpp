#include "control/ledger/ledger.hpp"

namespace sublet::control::ledger {
namespace {

Result<> add(Tx& tx, const OrgId& org, Account account, Money amount) {
  const Money sum = TRY(balance(tx, org, account)) + amount;
  TRY(
      tx.execute("INSERT INTO ledger_balances (org, account, balance) VALUES (?, ?, ?) "
                 "ON CONFLICT (org, account) DO UPDATE SET balance = excluded.balance",
                 org, account, sum));
  return {};
}

}  // namespace

Result<> post(Tx& tx, Transfer transfer) {
  if (transfer.amount == Money()) return {};
  if (transfer.amount < Money()) {
    std::swap(transfer.debit, transfer.credit);
    transfer.amount = -transfer.amount;
  }
  transfer.at = tx.now();
  TRY(tx.insert(transfer));
  TRY(add(tx, transfer.org, transfer.debit, -transfer.amount));
  return add(tx, transfer.org, transfer.credit, transfer.amount);
}

Result<Money> balance(Tx& tx, const OrgId& org, Account account) {
  const auto found = TRY(tx.select<Money>(
      "SELECT balance FROM ledger_balances WHERE org = ? AND account = ?", org, account));
  return found.empty() ? Money() : found.front();
}

}  // namespace sublet::control::ledger
