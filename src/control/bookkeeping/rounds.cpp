#include "control/bookkeeping/rounds.hpp"

#include "base/log.hpp"
#include "control/billing/closing.hpp"
#include "control/billing/promotions.hpp"
#include "control/billing/receivables.hpp"
#include "control/bookkeeping/reconciliation.hpp"
#include "control/bookkeeping/warnings.hpp"
#include "control/metering/holdings.hpp"
#include "control/metering/tokens.hpp"
#include "control/storage/copies.hpp"

namespace sublet::control::bookkeeping {

void make_round(store::Database& database, const Policy& policy, const identity::Keyring& keys,
                const std::stop_token& stop) {
  const auto for_each = [&](std::string_view what, auto list, auto work) {
    const auto orgs = database.read(list);
    if (!log::succeeded(orgs, what)) return;
    for (const OrgId& org : *orgs) {
      if (!stop.stop_requested()) log::succeeded(about(org.text(), work(org)), what);
    }
  };
  const auto catch_up = [&](std::string_view what, auto next_of, auto work) {
    while (!stop.stop_requested()) {
      const auto next = database.read([&](Tx& tx) { return next_of(tx, policy.billing); });
      if (!log::succeeded(next, what) || !*next || !log::succeeded(work(**next), what)) return;
    }
  };

  log::succeeded(storage::tend_volumes(database, policy), "tend volumes");
  const auto charge_past_slices = [&](std::string_view what, auto orgs_before, auto charge) {
    const auto slice = [&](Tx& tx) { return metering::start_of_slice(policy.billing, tx.now()); };
    for_each(
        what, [&](Tx& tx) { return orgs_before(tx, slice(tx)); },
        [&](const OrgId& org) {
          return database.write([&](Tx& tx) -> Result<> {
            TRY(identity::lock(tx, org));
            return charge(tx, org, slice(tx));
          });
        });
  };
  charge_past_slices("charge for storage and addresses", &metering::orgs_with_holdings_before,
                     &metering::charge_holdings);
  charge_past_slices("charge for tokens", &metering::orgs_with_tokens_before,
                     &metering::charge_tokens);
  for_each("expire promotional credit", &billing::orgs_with_expired_promotions,
           [&](const OrgId& org) {
             return database.write(
                 [&](Tx& tx) { return billing::expire_promotions(tx, policy.billing, org); });
           });
  for_each("warn of low credit", &orgs_to_watch,
           [&](const OrgId& org) { return warn(database, policy, org); });
  for_each("chase an invoice", &billing::debtors, [&](const OrgId& org) -> Result<> {
    if (!TRY(database.read(
            [&](Tx& tx) { return billing::has_arrears_to_review(tx, policy.billing, org); })))
      return {};
    return database.write([&](Tx& tx) { return billing::review_arrears(tx, policy.billing, org); });
  });
  if (policy.billing.closes_months) {
    catch_up("close a month", &billing::month_to_close, [&](Month month) {
      return billing::close_month(database, policy.billing, keys, month, stop);
    });
  }
  catch_up("reconcile a day", &day_to_reconcile,
           [&](Time day) { return reconcile(database, policy, day); });
}

}  // namespace sublet::control::bookkeeping
