// Payments through Stripe Checkout. Only a webhook credits one, and in whatever order and however
// often the webhooks come, the result is the same.
#pragma once

#include "connectors/stripe.hpp"
#include "control/payments/payments.hpp"

namespace sublet::control::payments {

// Before Stripe is called, so that no webhook can be about a payment that is not yet known.
// The same `request_key` gives the same payment.
Result<Payment> begin_checkout(Tx& tx, const BillingPolicy& policy, const OrgId& org, Money amount,
                               const std::optional<std::string>& request_key);
Result<Payment> checkout_opened(Tx& tx, const Payment& begun,
                                const connectors::stripe::Checkout& checkout);

// What is not about a payment of ours changes nothing, since the Stripe account may have other
// uses.
Result<> take_stripe_event(Tx& tx, const BillingPolicy& policy,
                           const connectors::stripe::Event& event);

}  // namespace sublet::control::payments
