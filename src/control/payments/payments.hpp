// Money that customers pay in. Whatever happens to a payment, the wallet gets what then stands.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/payments.hpp"
#include "store/paging.hpp"

namespace sublet::control::payments {

struct Payment {
  static constexpr std::string_view kTable = "payments";

  PaymentId id;
  OrgId org;
  protocol::PaymentMethod method{};
  protocol::PaymentState state{};
  Money amount;
  Money refunded;
  Money disputed;
  Money posted;  // To the wallet, so far.
  std::optional<std::string> reference;
  std::optional<std::string> request_key;
  std::optional<std::string> checkout;  // The id of Stripe's Checkout object.
  std::optional<std::string> checkout_url;
  Time created_at;
  std::optional<Time> paid_at;
};
SUBLET_RECORD(Payment, id, org, method, state, amount, refunded, disputed, posted, reference,
              request_key, checkout, checkout_url, created_at, paid_at)

Result<Payment> record_transfer(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                const protocol::NewTransfer& transfer);
// For a transfer that was sent back, or recorded by mistake.
Result<Payment> record_refund(Tx& tx, const BillingPolicy& policy, const Payment& payment,
                              Money amount);

// Saves it, and posts the difference from what was posted before. Needs the organisation's lock.
Result<> settle(Tx& tx, const BillingPolicy& policy, Payment& payment);

// With no `org`, anybody's.
Result<Payment> payment(Tx& tx, const std::optional<OrgId>& org, std::string_view id);
Result<store::PageOf<Payment>> payments(Tx& tx, const std::optional<OrgId>& org,
                                        const store::PageRequest& page);
Result<protocol::Payment> view_of(Tx& tx, const BillingPolicy& policy, const Payment& payment);

}  // namespace sublet::control::payments
