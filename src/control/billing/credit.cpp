#include "control/billing/credit.hpp"

#include "base/wording.hpp"
#include "control/billing/promotions.hpp"
#include "control/billing/receivables.hpp"
#include "control/metering/funds.hpp"
#include "control/metering/till.hpp"
#include "control/notifications/notices.hpp"
#include "planning/rating.hpp"

namespace sublet::control::billing {
namespace {

Result<EventId> enter(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                      const protocol::NewCredit& request) {
  if (request.expires_at) {
    TRY(about("amount", check_payable(policy, request.amount)));
    return grant_promotion(tx, org, {request.amount, request.note, *request.expires_at});
  }
  const Money most = planning::highest_charge();
  if (request.amount == Money() || request.amount > most || request.amount < -most) {
    return invalid("amount: it must not be zero, nor more than {} either way", most);
  }
  EventId event =
      TRY(events::append(tx, org, protocol::CreditPosted{request.amount, request.note}));
  TRY(ledger::post(tx, {{event.text(), org, ledger::Cause::credit, ledger::Account::funding,
                         ledger::Account::wallet, request.amount}}));
  TRY(review_arrears(tx, policy, org));
  return event;
}

}  // namespace

Result<protocol::Credit> post_credit(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                     const protocol::NewCredit& request) {
  if (request.note) TRY(about("note", check_label(*request.note)));
  TRY(identity::lock(tx, org));
  protocol::Credit credit{TRY(enter(tx, policy, org, request)), request.amount,
                          TRY(metering::Funds::of(tx, org)).available(), policy.currency};
  const bool added = request.amount > Money();
  if (added) TRY(contracts::set_warned(tx, org, false));
  TRY(notifications::tell_tenant(
      tx,
      {protocol::NoticeType::credit_posted, org, std::nullopt, credit.event.text(),
       fmt::format("{} {} of credit was {}", added ? request.amount : -request.amount,
                   policy.currency, added ? "added" : "taken away"),
       fmt::format("You now have {}.{}{}", describe(policy, credit.available),
                   request.expires_at ? fmt::format(" What is left of this credit expires at {}.",
                                                    in_words(*request.expires_at))
                                      : "",
                   request.note ? "\n\n" + *request.note : ""),
       "/billing"}));
  return credit;
}

Result<protocol::Credit> post_fee(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                  const protocol::Fee& fee) {
  TRY(about("description", check_label(fee.description)));
  TRY(about("amount", check_payable(policy, fee.amount)));
  const EventId event =
      TRY(metering::charge_fee(tx, org,
                               {.description = fee.description,
                                .project = TRY(identity::project(tx, {org}, std::nullopt)).id,
                                .from = tx.now(),
                                .amount = fee.amount}));
  return protocol::Credit{event, fee.amount, TRY(metering::Funds::of(tx, org)).available(),
                          policy.currency};
}

}  // namespace sublet::control::billing
