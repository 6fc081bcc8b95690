// Money that customers pay in, on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(PaymentMethod, stripe, bank)
SUBLET_ENUM(PaymentState, pending, expired, failed, paid)

struct Payment {
  PaymentId id;
  OrgId org;
  std::string customer;
  PaymentMethod method{};
  PaymentState state{};
  Money amount;
  Money refunded;
  Money disputed;
  std::string currency;
  std::optional<std::string> reference;
  std::optional<std::string> checkout_url;
  Time created_at;
  std::optional<Time> paid_at;

  static constexpr Note kNotes[] = {
      {"disputed",
       "Taken back by the card's issuer, while a chargeback is open or once it is lost."},
      {"reference", "The bank's, or the id of Stripe's payment intent."},
      {"checkout_url", "Where to pay, while it is `pending`."}};
};
SUBLET_RECORD(Payment, id, org, customer, method, state, amount, refunded, disputed, currency,
              reference, checkout_url, created_at, paid_at)

struct NewCheckout {
  Money amount;
};
SUBLET_RECORD(NewCheckout, amount)

struct NewTransfer {
  Money amount;
  std::string reference;
  std::optional<Time> received_at;

  static constexpr Note kNotes[] = {
      {"reference", "From the bank statement. A customer's second with the same one is refused."},
      {"received_at", "Now unless given."}};
};
SUBLET_RECORD(NewTransfer, amount, reference, received_at)

struct NewRefund {
  Money amount;
};
SUBLET_RECORD(NewRefund, amount)

}  // namespace sublet::protocol
