#include "control/billing/credit.hpp"

#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/usage.hpp"
#include "control/notifications/notices.hpp"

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
  protocol::Credit credit{event, request.amount, TRY(metering::available(tx, org)),
                          policy.currency};
  const bool added = request.amount > Money();
  TRY(notifications::tell_tenant(
      tx, {protocol::NoticeType::credit_posted, org, std::nullopt, event.text(),
           fmt::format("{} {} of credit was {}", added ? request.amount : -request.amount,
                       policy.currency, added ? "added" : "taken away"),
           fmt::format("You now have {} {}.{}", credit.available.rounded(policy.currency_decimals),
                       policy.currency, request.note ? "\n\n" + *request.note : ""),
           "/usage"}));
  return credit;
}

}  // namespace sublet::control::billing
