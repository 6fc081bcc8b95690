// Opens Stripe Checkout pages, and reads Stripe's webhooks.
#pragma once

#include <optional>
#include <string>

#include "protocol/payments.hpp"

namespace sublet::connectors::stripe {

struct Settings {
  bool is_on() const { return !secret_key.empty(); }

  std::string secret_key;
  std::string webhook_secret;
  std::string api_url = "https://api.stripe.com";
};
SUBLET_RECORD(Settings, secret_key, webhook_secret, api_url)

Result<> check(const Settings& settings);

// By Stripe's own count of each currency's decimals, which is not always ISO's.
Result<int64_t> to_minor_units(std::string_view currency, Money amount);
Money from_minor_units(std::string_view currency, int64_t count);

struct CheckoutRequest {
  PaymentId payment;
  std::string currency;
  Money amount;
  std::string product;
  std::string success_url;
  std::string cancel_url;
};

struct Checkout {
  std::string id;
  std::string url;
};
SUBLET_RECORD(Checkout, id, url)

// Safe to repeat for one payment.
Result<Checkout> open_checkout(const Settings& settings, const CheckoutRequest& request);

struct CheckoutNews {
  std::string id;
  std::string client_reference;
  std::string intent;
  protocol::PaymentState state{};
  std::string currency;
  int64_t amount = 0;
};

SUBLET_ENUM(ReversalKind, refund, refunded_so_far, dispute)

struct Reversal {
  std::string id;
  std::string intent;
  ReversalKind kind{};
  int64_t amount = 0;
  int64_t stage = 0;    // Only ever grows, so the highest is the latest.
  bool stands = false;  // Whether the money has gone.
};

// Neither is set for an event of another kind.
struct Event {
  std::optional<CheckoutNews> checkout;
  std::optional<Reversal> reversal;
};

// `signature` is the Stripe-Signature header.
Result<Event> read_webhook(const Settings& settings, std::string_view body,
                           std::string_view signature, Time now);

}  // namespace sublet::connectors::stripe
