#include "control/billing/credit.hpp"

#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/usage.hpp"

namespace sublet::control::billing {

Result<protocol::Credit> post_credit(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                     const protocol::NewCredit& request) {
  const Money most = *Money::parse("1000000000000");
  if (request.amount == Money() || request.amount > most || request.amount < -most) {
    return invalid("amount: it must not be zero, nor more than {} either way", most);
  }
  if (request.note) TRY(about("note", check_label(*request.note)));
  TRY(identity::lock(tx, org));
  const EventId event =
      TRY(events::append(tx, org, protocol::CreditPosted{request.amount, request.note}));
  TRY(ledger::post(tx, {.id = event.text(),
                        .org = org,
                        .debit = ledger::Account::funding,
                        .credit = ledger::Account::wallet,
                        .amount = request.amount}));
  return protocol::Credit{event, request.amount, TRY(metering::available(tx, org)),
                          policy.currency};
}

}  // namespace sublet::control::billing
