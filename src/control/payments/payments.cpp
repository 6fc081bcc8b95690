#include "control/payments/payments.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/billing/receivables.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/funds.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::payments {
namespace {

using protocol::NoticeType;
using protocol::PaymentMethod;
using protocol::PaymentState;

Result<> announce(Tx& tx, const BillingPolicy& policy, const Payment& payment, Money change) {
  const bool received = change > Money();
  notifications::News news{
      received ? NoticeType::payment_received : NoticeType::payment_reversed,
      payment.org,
      std::nullopt,
      payment.id.text(),
      received ? fmt::format("A payment of {} was received", describe(policy, change))
               : fmt::format("{} of a payment was {}", describe(policy, -change),
                             payment.disputed > Money() ? "charged back" : "refunded"),
      fmt::format("The account of {} now has {}.",
                  TRY(identity::organisation(tx, payment.org.text())).name,
                  describe(policy, TRY(metering::Funds::of(tx, payment.org)).available())),
      "/billing"};
  TRY(notifications::tell_tenant(tx, news));
  news.by_mail = !received && payment.disputed > Money();
  return notifications::tell_staff(tx, news);
}

}  // namespace

Result<> settle(Tx& tx, const BillingPolicy& policy, Payment& payment) {
  const Money stands = payment.state == PaymentState::paid
                           ? std::max(payment.amount - payment.refunded - payment.disputed, Money())
                           : Money();
  const Money change = stands - std::exchange(payment.posted, stands);
  TRY(tx.update(payment));
  if (change == Money()) return {};
  const EventId event =
      TRY(events::append(tx, payment.org, protocol::PaymentPosted{payment.id, change}));
  TRY(ledger::post(tx,
                   {{fmt::format("{}/{}", payment.id, event), payment.org, ledger::Cause::payment,
                     ledger::Account::cash, ledger::Account::wallet, change}}));
  TRY(billing::review_arrears(tx, policy, payment.org));
  if (change > Money()) TRY(contracts::set_warned(tx, payment.org, false));
  tx.after_commit([id = payment.id, change] {
    log::info("payment posted", {{"payment", id}, {"amount", change}});
  });
  return announce(tx, policy, payment, change);
}

Result<Payment> record_transfer(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                const protocol::NewTransfer& transfer) {
  Payment payment{.id = tx.new_id<PaymentId>(),
                  .org = org,
                  .method = PaymentMethod::bank,
                  .state = PaymentState::paid,
                  .amount = transfer.amount,
                  .reference = std::string(text::trim(transfer.reference)),
                  .created_at = tx.now(),
                  .paid_at = transfer.received_at.value_or(tx.now())};
  TRY(about("amount", check_payable(policy, payment.amount)));
  TRY(about("reference", check_label(*payment.reference)));
  // East of UTC, today's date is already tomorrow's.
  if (payment.paid_at > tx.now() + 24h) return invalid("received_at: that day has not come yet");
  TRY(identity::lock(tx, org));
  for (const Payment& earlier :
       TRY(tx.all<Payment>("WHERE reference = ? AND org = ?", payment.reference, org))) {
    if (earlier.posted == Money()) continue;
    return fail(ErrorKind::conflict, "already_recorded",
                "reference: {} was recorded with it on {}; if this is another transfer, add its "
                "date to the reference",
                describe(policy, earlier.amount), format_date(earlier.created_at));
  }
  TRY(tx.insert(payment));
  TRY(settle(tx, policy, payment));
  return payment;
}

Result<Payment> record_refund(Tx& tx, const BillingPolicy& policy, const Payment& given,
                              Money amount) {
  if (given.method != PaymentMethod::bank)
    return fail(ErrorKind::conflict, "wrong_method",
                "refund a card payment in Stripe's dashboard, and it is recorded here by itself");
  TRY(about("amount", check_payable(policy, amount)));
  TRY(identity::lock(tx, given.org));
  Payment refunded = TRY(payment(tx, given.org, given.id.text()));
  if (amount > refunded.posted)
    return invalid("amount: {} of the payment is left to refund",
                   describe(policy, refunded.posted));
  refunded.refunded += amount;
  TRY(settle(tx, policy, refunded));
  return refunded;
}

Result<Payment> payment(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<Payment>("WHERE id = ?", id));
  if (!found || (org && found->org != *org))
    return not_found("there is no payment \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<Payment>> payments(Tx& tx, const std::optional<OrgId>& org,
                                        const store::PageRequest& page) {
  // A checkout that Stripe never opened is no payment.
  return store::page<Payment>(
      tx, page,
      store::Where().add("method = 'bank' OR checkout IS NOT NULL").given("org = ?", org));
}

Result<protocol::Payment> view_of(Tx& tx, const BillingPolicy& policy, const Payment& payment) {
  return protocol::Payment{payment.id,
                           payment.org,
                           TRY(identity::organisation(tx, payment.org.text())).name,
                           payment.method,
                           payment.state,
                           payment.amount,
                           payment.refunded,
                           payment.disputed,
                           policy.currency,
                           payment.reference,
                           payment.checkout_url,
                           payment.created_at,
                           payment.paid_at};
}

}  // namespace sublet::control::payments
