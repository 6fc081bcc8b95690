#include "control/metering/funds.hpp"

#include "control/contracts/taxes.hpp"
#include "control/leases/keeping.hpp"
#include "control/leases/pricing.hpp"
#include "control/ledger/ledger.hpp"

namespace sublet::control::metering {

Result<Funds> Funds::of(Tx& tx, const OrgId& org) {
  auto books = TRY(ledger::balances(tx, org));
  Funds funds{
      .account = TRY(contracts::account(tx, org)),
      .wallet = books[ledger::Account::wallet],
      .promotional = books[ledger::Account::promotion],
      .unbilled = -books[ledger::Account::unbilled],
      .meters = TRY(unsettled(tx, org)),
      .rentals = TRY(
          tx.all<leases::Lease>("WHERE org = ? AND ended_at IS NULL AND rental IS NOT NULL", org)),
      .tokens = TRY(uncharged_tokens(tx, org)),
      .allowances = TRY(tx.all<Allowance>("WHERE org = ? AND expires_at > ?", org, tx.now()))};
  funds.tax_rate = TRY(contracts::tax_rate_for(tx, funds.account));
  for (const Meter& meter : funds.meters) funds.unbilled += meter.cost_of(meter.uncut_seconds());
  for (const leases::Lease& lease : funds.rentals) funds.held += leases::committed(lease, tx.now());
  for (const TokenUse& use : funds.tokens) funds.unbilled += use.amount();
  return funds;
}

Money Funds::left_before_tax() const {
  // What promotional credit pays for carries no tax.
  const Money untaxed = std::max(promotional - unbilled - held, Money());
  const Money taxed = spendable() - untaxed;
  return untaxed + (taxed < Money()
                        ? taxed
                        : taxed.scaled(Percent::kWhole, Percent::kWhole + tax_rate.millionths));
}

Money Funds::allowed(const std::optional<ProjectId>& project) const {
  Money sum;
  for (const Allowance& each : allowances) {
    if (project.value_or(each.project) == each.project) sum += each.amount;
  }
  return sum;
}

Result<protocol::Balance> balance(Tx& tx, const Policy& policy, const OrgId& org) {
  const Funds funds = TRY(Funds::of(tx, org));
  protocol::Balance balance{.available = funds.available(),
                            .currency = policy.billing.currency,
                            .wallet = funds.wallet,
                            .unbilled = funds.unbilled,
                            .held = funds.held,
                            .promotional = funds.promotional,
                            .tax = funds.tax(),
                            .credit_limit = funds.account.credit_limit(),
                            .overdue = funds.account.overdue,
                            .data_kept_for = policy.leases.keep_stopped};
  for (const leases::Lease& lease : TRY(leases::live_of(tx, org))) {
    balance.data_kept_for = std::min(balance.data_kept_for, leases::keep_stopped(policy, lease));
    if (lease.wants_gpus() && !lease.rental && lease.node)
      balance.spend_per_hour += leases::price_per_hour(lease, tx.now());
  }
  if (balance.spend_per_hour == Money()) return balance;
  balance.seconds_left =
      std::max(funds.left_before_tax(), Money()).millionths_of(balance.spend_per_hour) * 3600 /
      Percent::kWhole;
  balance.low = 1s * *balance.seconds_left < funds.account.alerts.warn_before;
  return balance;
}

}  // namespace sublet::control::metering
