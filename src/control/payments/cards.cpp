#include "control/payments/cards.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/billing/invoices.hpp"
#include "control/identity/organisations.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::payments {
namespace {

namespace stripe = connectors::stripe;
using protocol::PaymentState;

// Strangers test stolen cards on any page that lets them.
constexpr identity::Throttle kCheckouts{"card payments", 20, 1h};

// A refund or a dispute. It may be heard of before its payment is.
struct StoredReversal {
  static constexpr std::string_view kTable = "stripe_reversals";

  std::string id;
  std::string intent;
  stripe::ReversalKind kind{};
  int64_t amount = 0;
  int64_t stage = 0;
  bool stands = false;
};
SUBLET_RECORD(StoredReversal, id, intent, kind, amount, stage, stands)

Result<Payment> lock(Tx& tx, const Payment& found) {
  TRY(identity::lock(tx, found.org));
  return payment(tx, found.org, found.id.text());
}

Result<> settle_with_reversals(Tx& tx, const BillingPolicy& policy, Payment& payment) {
  int64_t refunds = 0, failed_refunds = 0, most_ever_refunded = 0, disputes = 0;
  for (const StoredReversal& each :
       TRY(tx.all<StoredReversal>("WHERE intent = ?", payment.reference))) {
    if (each.kind == stripe::ReversalKind::refunded_so_far) most_ever_refunded = each.amount;
    if (each.kind == stripe::ReversalKind::refund)
      (each.stands ? refunds : failed_refunds) += each.amount;
    if (each.kind == stripe::ReversalKind::dispute && each.stands) disputes += each.amount;
  }
  // Stripe tells of a refund in two ways, and the operator may have subscribed to either or both.
  payment.refunded = stripe::from_minor_units(
      policy.currency, std::max(refunds, most_ever_refunded - failed_refunds));
  payment.disputed = stripe::from_minor_units(policy.currency, disputes);
  return settle(tx, policy, payment);
}

Result<> take(Tx& tx, const BillingPolicy& policy, const stripe::CheckoutNews& news) {
  const auto found =
      TRY(tx.find<Payment>("WHERE id = ? AND method = 'stripe'", news.client_reference));
  // Anyone can put a reference into a payment link's address.
  if (!found || found->checkout.value_or(news.id) != news.id) return {};
  Payment payment = TRY(lock(tx, *found));
  if (payment.state == PaymentState::paid) return {};
  if (text::upper(news.currency) != policy.currency) {
    return invalid("the payment is in {}, and accounts are kept in {}",
                   text::printable(news.currency), policy.currency);
  }
  const PaymentState before = std::exchange(payment.state, std::max(payment.state, news.state));
  payment.checkout = news.id;
  payment.checkout_url.reset();
  if (!news.intent.empty()) payment.reference = news.intent;
  if (payment.state == PaymentState::paid) {
    payment.amount = stripe::from_minor_units(policy.currency, news.amount);
    payment.paid_at = tx.now();
  }
  TRY(settle_with_reversals(tx, policy, payment));
  if (payment.state != PaymentState::failed || before == PaymentState::failed) return {};
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::payment_failed, payment.org, std::nullopt, payment.id.text(),
           fmt::format("A payment of {} failed", describe(policy, payment.amount)),
           "Nothing was added to your credit.", "/billing"});
}

Result<> take(Tx& tx, const BillingPolicy& policy, const stripe::Reversal& news) {
  const StoredReversal reversal{news.id,     news.intent, news.kind,
                                news.amount, news.stage,  news.stands};
  const auto known = TRY(tx.find<StoredReversal>("WHERE id = ?", news.id));
  if (known && known->stage >= news.stage) return {};
  TRY(known ? tx.update(reversal) : tx.insert(reversal));
  const auto found =
      TRY(tx.find<Payment>("WHERE reference = ? AND method = 'stripe'", news.intent));
  if (!found) return {};
  Payment payment = TRY(lock(tx, *found));
  return settle_with_reversals(tx, policy, payment);
}

}  // namespace

Result<Payment> begin_checkout(Tx& tx, const BillingPolicy& policy, const OrgId& org, Money amount,
                               const std::optional<std::string>& request_key) {
  TRY(about("amount", check_payable(policy, amount)));
  if (amount < policy.least_payment)
    return invalid("amount: the least that can be paid by card is {}",
                   describe(policy, policy.least_payment));
  TRY(about("amount", stripe::to_minor_units(policy.currency, amount)));
  TRY(identity::lock(tx, org));
  const protocol::Organisation customer = TRY(identity::organisation(tx, org.text()));
  // One that is suspended may owe money, but one that is not approved could not spend it.
  if (customer.standing == protocol::Standing::pending) TRY(identity::check_standing(customer));
  if (auto earlier = TRY(tx.find<Payment>("WHERE org = ? AND request_key = ?", org, request_key))) {
    if (earlier->amount == amount) return *std::move(earlier);
    return fail(ErrorKind::conflict, "idempotency_conflict",
                "that Idempotency-Key was used for another amount; send a new one");
  }
  TRY(kCheckouts.take(tx, org.text()));
  Payment begun{.id = tx.new_id<PaymentId>(),
                .org = org,
                .amount = amount,
                .request_key = request_key,
                .created_at = tx.now()};
  TRY(tx.insert(begun));
  return begun;
}

Result<Payment> checkout_opened(Tx& tx, const Payment& begun, const stripe::Checkout& checkout) {
  Payment payment = TRY(lock(tx, begun));
  if (payment.checkout) return payment;
  payment.checkout = checkout.id;
  payment.checkout_url = checkout.url;
  TRY(tx.update(payment));
  return payment;
}

Result<> take_stripe_event(Tx& tx, const BillingPolicy& policy, const stripe::Event& event) {
  if (!event.checkout && !event.reversal) return {};
  // One at a time, or a payment and its refund could each miss the other.
  TRY(billing::next_number(tx, "stripe"));
  return event.checkout ? take(tx, policy, *event.checkout) : take(tx, policy, *event.reversal);
}

}  // namespace sublet::control::payments
