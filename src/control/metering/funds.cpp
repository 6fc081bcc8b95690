#include "control/metering/funds.hpp"

#include "control/contracts/taxes.hpp"
#include "control/leases/pricing.hpp"
#include "control/ledger/ledger.hpp"

namespace sublet::control::metering {

Result<Funds> Funds::of(Tx& tx, const OrgId& org) {
  auto books = TRY(ledger::balances(tx, org));
  Funds funds{.account = TRY(contracts::account(tx, org)),
              .wallet = books[ledger::Account::wallet],
              .promotional = books[ledger::Account::promotion],
              .unbilled = -books[ledger::Account::unbilled],
              .meters = TRY(unsettled(tx, org)),
              .rentals = TRY(tx.all<leases::Lease>(
                  "WHERE org = ? AND ended_at IS NULL AND rental IS NOT NULL", org))};
  funds.tax_rate = TRY(contracts::tax_rate_for(tx, funds.account));
  for (const Meter& meter : funds.meters) funds.unbilled += meter.cost_of(meter.uncut_seconds());
  for (const leases::Lease& lease : funds.rentals) funds.held += leases::committed(lease, tx.now());
  return funds;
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
    if (lease.wants_gpus() && !lease.rental && lease.node)
      balance.spend_per_hour += leases::price_per_hour(lease, tx.now());
  }
  if (balance.spend_per_hour == Money()) return balance;
  // What promotional credit pays for carries no tax.
  const Money untaxed = std::max(funds.promotional - funds.unbilled - funds.held, Money());
  const Money taxed = funds.spendable() - untaxed;
  const Money left =
      untaxed + (taxed < Money()
                     ? taxed
                     : taxed.scaled(Percent::kWhole, Percent::kWhole + funds.tax_rate.millionths));
  balance.seconds_left =
      std::max(left, Money()).millionths_of(balance.spend_per_hour) * 3600 / Percent::kWhole;
  balance.low = 1s * *balance.seconds_left < funds.account.alerts.warn_before;
  return balance;
}

}  // namespace sublet::control::metering
