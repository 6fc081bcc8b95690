#include "control/billing/closing.hpp"

#include "base/log.hpp"
#include "control/billing/invoices.hpp"

namespace sublet::control::billing {
namespace {

using protocol::Close;

// The month's own close, or else a later one, which took the month's charges with it.
Result<std::optional<Close>> close_covering(Tx& tx, Month period) {
  return tx.find<Close>("WHERE period >= ? ORDER BY period LIMIT 1", period);
}

Result<> invoice_for_month(Tx& tx, const BillingPolicy& policy, const identity::Keyring& keys,
                           const OrgId& org, Month period) {
  TRY(identity::lock(tx, org));
  if (TRY(close_covering(tx, period)) ||
      TRY(tx.value<int64_t>("SELECT COUNT(*) FROM invoices WHERE period = ? AND org = ?", period,
                            org)) > 0) {
    return {};
  }
  TRY(issue_invoice(tx, policy, keys, TRY(identity::organisation(tx, org.text())), period));
  return {};
}

Result<Close> finish(Tx& tx, Month period) {
  TRY(next_number(tx, "close"));
  if (const auto done = TRY(close_covering(tx, period))) return *done;
  Close close{period, tx.now()};
  for (const Money total :
       TRY(tx.select<Money>("SELECT total FROM invoices WHERE period = ?", period))) {
    ++close.invoices;
    close.total += total;
  }
  TRY(tx.insert(close));
  tx.after_commit([close] {
    log::info("month closed", {{"period", close.period}, {"invoices", close.invoices}});
  });
  return close;
}

}  // namespace

Result<Close> close_month(store::Database& database, const BillingPolicy& policy,
                          const identity::Keyring& keys, std::optional<Month> period,
                          const std::stop_token& stop) {
  const auto orgs = TRY(database.read([&](Tx& tx) -> Result<std::vector<OrgId>> {
    period = period.value_or(Month::of(tx.now()).plus(-1));
    if (period->ends() > tx.now()) {
      return fail(ErrorKind::conflict, "period_not_over",
                  "{} is not over until {}; to bill one customer now, issue an invoice", *period,
                  format_time(period->ends()));
    }
    if (TRY(close_covering(tx, *period))) return {};
    return tx.select<OrgId>("SELECT id FROM organisations ORDER BY id");
  }));
  // One customer that cannot be invoiced must not hold up the others.
  Result<> outcome;
  for (const OrgId& org : orgs) {
    if (stop.stop_requested())
      return fail(ErrorKind::unavailable, "stopping", "the server is stopping");
    const Result<> issued =
        database.write([&](Tx& tx) { return invoice_for_month(tx, policy, keys, org, *period); });
    if (!issued && issued.error().code != "nothing_to_invoice") outcome = about(org.text(), issued);
  }
  TRY(outcome);
  return database.write([&](Tx& tx) { return finish(tx, *period); });
}

Result<std::optional<Month>> month_to_close(Tx& tx, const BillingPolicy& policy) {
  const auto last = TRY(tx.find<Close>("ORDER BY period DESC LIMIT 1"));
  const auto first_customer =
      TRY(tx.select<Time>("SELECT created_at FROM organisations ORDER BY id LIMIT 1"));
  if (first_customer.empty()) return std::nullopt;
  const Month next =
      std::max(last ? last->period.plus(1) : Month(), Month::of(first_customer.front()));
  return next.ends() + policy.close_after <= tx.now() ? std::optional(next) : std::nullopt;
}

Result<store::PageOf<Close>> closes(Tx& tx, const store::PageRequest& page) {
  return store::page<Close>(tx, page, store::Where());
}

}  // namespace sublet::control::billing
