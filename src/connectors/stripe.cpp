#include "connectors/stripe.hpp"

#include <atomic>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "net/http_client.hpp"
#include "net/url.hpp"

namespace sublet::connectors::stripe {
namespace {

using protocol::PaymentState;

constexpr Duration kTolerance = 300s;
constexpr int64_t kMostMinorUnits = 999'999'999'999;

// The members that are read, of all the kinds of object.
struct Object {
  std::string id;
  std::string client_reference_id;
  std::string payment_intent;
  std::string payment_status;
  std::string status;
  std::string currency;
  int64_t amount = 0;
  int64_t amount_total = 0;
  int64_t amount_refunded = 0;
};
SUBLET_RECORD(Object, id, client_reference_id, payment_intent, payment_status, status, currency,
              amount, amount_total, amount_refunded)

struct Data {
  RawJson object;
};
SUBLET_RECORD(Data, object)

struct Envelope {
  std::string type;
  Data data;
};
SUBLET_RECORD(Envelope, type, data)

struct Complaint {
  std::string message;
};
SUBLET_RECORD(Complaint, message)

struct Refusal {
  Complaint error;
};
SUBLET_RECORD(Refusal, error)

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(text::words(list), word) > 0;
}

// ISK and UGX have no minor unit, but Stripe counts them in hundredths.
int decimals_of(std::string_view currency) {
  if (is_among(currency, "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF")) return 0;
  return is_among(currency, "BHD JOD KWD OMR TND") ? 3 : 2;
}

Result<> check_signature(const Settings& settings, std::string_view body, std::string_view header,
                         Time now) {
  const auto refuse = [](std::string_view why) {
    return fail(ErrorKind::invalid, "bad_signature", "Stripe-Signature: {}", why);
  };
  if (!settings.is_on()) return refuse("this server has no `stripe.webhook_secret`");
  const auto parts = text::split(header, ',');
  const auto stamp = std::ranges::find_if(parts, [](auto part) { return part.starts_with("t="); });
  const auto seconds = stamp == parts.end() ? std::nullopt : text::to_integer(stamp->substr(2));
  if (!seconds) return refuse("it is missing, or has no time");
  const std::string expected =
      "v1=" + crypto::to_hex(crypto::hmac_sha256(settings.webhook_secret,
                                                 fmt::format("{}.{}", *seconds, body)));
  if (std::ranges::none_of(parts,
                           [&](auto part) { return crypto::is_same_secret(part, expected); }))
    return refuse("it does not match; check `stripe.webhook_secret`");
  if (*seconds < (now - kTolerance).time_since_epoch() / 1s ||
      *seconds > (now + kTolerance).time_since_epoch() / 1s)
    return refuse("its time is over 5 minutes from this server's");
  return {};
}

CheckoutNews checkout_news(std::string_view type, const Object& object) {
  const PaymentState state = object.payment_status == "paid"          ? PaymentState::paid
                             : type.ends_with("async_payment_failed") ? PaymentState::failed
                             : type.ends_with("expired")              ? PaymentState::expired
                                                                      : PaymentState::pending;
  return {object.id,       object.client_reference_id, object.payment_intent, state,
          object.currency, object.amount_total};
}

Reversal reversal_of(std::string_view type, const Object& object) {
  if (type == "charge.refunded")
    return {object.id,
            object.payment_intent,
            ReversalKind::refunded_so_far,
            object.amount_refunded,
            object.amount_refunded,
            true};
  if (!type.starts_with("charge.dispute.")) {
    const bool undone = is_among(object.status, "failed canceled");
    return {object.id,     object.payment_intent, ReversalKind::refund,
            object.amount, undone ? 1 : 0,        !undone};
  }
  // An inquiry takes no money. A dispute that was lost can still be won later.
  const int64_t stage = object.status.starts_with("warning_")      ? 0
                        : is_among(object.status, "won prevented") ? 2
                                                                   : 1;
  return {object.id, object.payment_intent, ReversalKind::dispute, object.amount, stage,
          stage == 1};
}

}  // namespace

Result<> check(const Settings& settings) {
  if (settings.secret_key.empty() != settings.webhook_secret.empty())
    return invalid("stripe: give both `secret_key` and `webhook_secret`, or neither");
  if (settings.is_on() &&
      (!text::is_word(settings.secret_key, "_") || settings.secret_key.starts_with("pk_")))
    return invalid(
        "stripe.secret_key: give a secret or a restricted key, which starts with sk_ or rk_");
  const net::Url url = TRY(about("stripe.api_url", net::Url::parse_http(settings.api_url)));
  return url.scheme == "https" || is_loopback(url.host) ? Result<>()
                                                        : invalid("stripe.api_url: use https");
}

Result<int64_t> to_minor_units(std::string_view currency, Money amount) {
  const int decimals = decimals_of(currency);
  // With three decimals, the last must be zero.
  const int usable = is_among(currency, "ISK UGX") ? 0 : std::min(decimals, 2);
  if (amount.rounded(usable) != amount)
    return invalid("a card payment in {} has at most {} decimal places", currency, usable);
  if (amount > Money::of(kMostMinorUnits, decimals))
    return invalid("that is too much for a card; pay by transfer");
  return amount.count(decimals);
}

Money from_minor_units(std::string_view currency, int64_t count) {
  return Money::of(count, decimals_of(currency));
}

Result<Checkout> open_checkout(const Settings& settings, const CheckoutRequest& request) {
  const net::Form form{{"mode", "payment"},
                       {"client_reference_id", request.payment.text()},
                       {"success_url", request.success_url},
                       {"cancel_url", request.cancel_url},
                       {"line_items[0][quantity]", "1"},
                       {"line_items[0][price_data][currency]", text::lower(request.currency)},
                       {"line_items[0][price_data][unit_amount]",
                        std::to_string(TRY(to_minor_units(request.currency, request.amount)))},
                       {"line_items[0][price_data][product_data][name]", request.product}};
  // A slow Stripe must not hold every worker.
  constexpr int kMostAtOnce = 3;
  static std::atomic<int> under_way = 0;
  const Result<net::Response> answer =
      ++under_way > kMostAtOnce
          ? internal("it is slow to answer")
          : net::HttpClient({.base_url = settings.api_url, .timeout = 20s, .most_body_bytes = kMiB})
                .send({.method = "POST",
                       .target = "/v1/checkout/sessions",
                       .headers = {{"authorization", "Bearer " + settings.secret_key},
                                   {"content-type", "application/x-www-form-urlencoded"},
                                   {"idempotency-key", request.payment.text()}},
                       .body = net::encode(form)});
  --under_way;
  if (answer && answer->status == 200) {
    auto checkout = json::parse<Checkout>(answer->body);
    if (checkout && net::Url::parse_http(checkout->url)) return checkout;
  }
  const std::string why =
      !answer ? answer.error().detail
              : text::printable(json::parse<Refusal>(answer->body, json::Reading::foreign)
                                    .value_or(Refusal())
                                    .error.message,
                                300);
  log::error("Stripe opened no checkout",
             {{"status", answer ? answer->status : 0}, {"error", why}});
  // Its other refusals are about the operator's account and key, which are not for customers to
  // see.
  if (answer && answer->status == 400 && text::lower(why).contains("amount"))
    return invalid("amount: Stripe refused it: {}", why);
  return fail(ErrorKind::unavailable, "stripe_unavailable",
              "card payments are not working just now, and nothing was charged; try again, or tell "
              "the operator");
}

Result<Event> read_webhook(const Settings& settings, std::string_view body,
                           std::string_view signature, Time now) {
  TRY(check_signature(settings, body, signature, now));
  const auto [type, data] = TRY(json::parse<Envelope>(body, json::Reading::foreign));
  const bool is_checkout = type.starts_with("checkout.session.");
  if (!is_checkout && !type.starts_with("refund.") && !type.starts_with("charge.refund") &&
      !type.starts_with("charge.dispute."))
    return {};
  const auto object = TRY(json::parse<Object>(data.object.text, json::Reading::foreign));
  for (const int64_t amount : {object.amount, object.amount_total, object.amount_refunded}) {
    if (amount < 0 || amount > kMostMinorUnits) return invalid("an amount is out of range");
  }
  if (is_checkout) return Event{.checkout = checkout_news(type, object)};
  return object.payment_intent.empty() ? Event() : Event{.reversal = reversal_of(type, object)};
}

}  // namespace sublet::connectors::stripe
