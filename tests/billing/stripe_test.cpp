// Stripe is a local fake here. Its webhooks are signed by Stripe's own npm package.
#include "base/text.hpp"
#include "billing/books.hpp"
#include "host/process.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

using protocol::Payment;
using protocol::PaymentState;

constexpr const char* kSecret = "whsec_for_tests";

struct Webhook {
  std::string body;
  std::string signature;
};

std::vector<Webhook> signed_by_stripe(const std::vector<std::string>& bodies, Time time,
                                      const std::string& secret = kSecret) {
  constexpr const char* kScript = R"(
      const { webhooks } = require("stripe");
      const [secret, timestamp] = process.argv.slice(1);
      for (const payload of JSON.parse(require("fs").readFileSync(0, "utf8")))
        console.log(webhooks.generateTestHeaderString({ payload, secret, timestamp: Number(timestamp) }));)";
  const std::string output = must(host::run(
      {.arguments = {"node", "-e", kScript, secret, std::to_string(time.time_since_epoch() / 1s)},
       .inherit_environment = true,
       .input = json::print(bodies),
       .folder = checkout() / "console"}));
  std::vector<Webhook> all;
  for (const std::string_view signature : text::words(output))
    all.push_back({bodies.at(all.size()), std::string(signature)});
  EXPECT_EQ(all.size(), bodies.size());
  return all;
}

std::string event(std::string_view type, std::string_view object) {
  return fmt::format(
      "{{\n  \"id\": \"evt_1\", \"type\": \"{}\",\n  \"data\": {{\"object\": {{{}, \"note\": "
      "\"Müller\", \"customer\": null}}}}\n}}",
      type, object);
}

std::string session(const Payment& payment, std::string_view type, std::string_view status,
                    int64_t amount = 5000) {
  return event(
      fmt::format("checkout.session.{}", type),
      fmt::format(
          R"("id": "cs_{0}", "client_reference_id": "{0}", "payment_intent": "pi_{0}", "payment_status": "{1}", "amount_total": {2}, "currency": "{3}")",
          payment.id, status, amount, text::lower(payment.currency)));
}

std::string about(const Payment& payment, std::string_view type, std::string_view id,
                  std::string_view rest) {
  return event(type, fmt::format(R"("id": "{0}_{1}", "payment_intent": "pi_{1}", {2})", id,
                                 payment.id, rest));
}

class FakeStripe {
 public:
  void serve(Cloud& cloud) {
    cloud.stripe = {"sk_test_key", kSecret, server_.url()};
    cloud.restart_server();
  }
  net::Form last_form() const {
    return must(net::parse_target("/?" + server_.requests().back().body)).query;
  }
  size_t calls() const { return server_.requests().size(); }

  std::atomic<bool> broken = false;

 private:
  LocalServer server_{[this](const net::Request& request) -> net::Response {
    if (broken || request.header("authorization") != "Bearer sk_test_key" ||
        request.target != "/v1/checkout/sessions")
      return {401, {}, R"({"error": {"message": "Invalid API Key provided: sk_test_***key"}})"};
    return {200,
            {},
            fmt::format(R"({{"id": "cs_{0}", "url": "https://checkout.example.com/{0}"}})",
                        request.header("idempotency-key"))};
  }};
};

Result<std::string> deliver(Cloud& cloud, const Webhook& webhook) {
  return Party{&cloud}.fetch("POST", "/v1/stripe/webhook", webhook.body,
                             {{"stripe-signature", webhook.signature}});
}

class Stripe : public BillingTest {
 public:
  void SetUp() override { stripe.serve(cloud); }
  static Result<Payment> check_out(const Party& tenant, std::string_view amount = "50") {
    return tenant.send<Payment>("POST", "/v1/checkouts", protocol::NewCheckout{money(amount)});
  }
  void send(const std::vector<std::string>& bodies) {
    for (const Webhook& webhook : signed_by_stripe(bodies, cloud.clock.now()))
      must(deliver(cloud, webhook));
  }
  Payment now(const Payment& payment) {
    return cloud.admin.get<Payment>(fmt::format("/operator/v1/payments/{}", payment.id));
  }

  // Sends one payment's events in every order, each of them twice.
  void in_every_order(const std::function<std::vector<std::string>(const Payment&)>& story,
                      std::string_view left) {
    std::vector<size_t> order(story({}).size());
    std::ranges::generate(order, [next = size_t{0}]() mutable { return next++; });
    std::vector<Party> tenants;
    std::vector<std::string> bodies;
    do {
      tenants.push_back(cloud.add_tenant(fmt::format("t{}", ++made), "0"));
      const auto events = story(must(check_out(tenants.back())));
      for (size_t place = 0; place < 2 * order.size(); ++place)
        bodies.push_back(events[order[place % order.size()]]);
    } while (std::ranges::next_permutation(order).found);
    send(bodies);
    for (const Party& tenant : tenants) EXPECT_EQ(cloud.available(tenant), money(left));
  }

  FakeStripe stripe;
  int made = 0;
};
ON_BOTH_DATABASES(Stripe);

TEST_P(Stripe, CreditsOnlyWhenAWebhookSaysThatItIsPaid) {
  const Payment payment = must(check_out(alice));
  EXPECT_EQ(payment.checkout_url, "https://checkout.example.com/" + payment.id.text());
  net::Form form = stripe.last_form();
  EXPECT_EQ(form["line_items[0][price_data][unit_amount]"], "5000");
  EXPECT_EQ(form["client_reference_id"], payment.id.text());
  EXPECT_THAT(form["success_url"], testing::StartsWith("https://cloud.example.com/billing?"));
  send({session(payment, "completed", "unpaid")});
  EXPECT_EQ(cloud.available(alice), money("1000"));
  send({session(payment, "async_payment_succeeded", "paid")});
  EXPECT_EQ(cloud.available(alice), money("1050"));
  EXPECT_EQ(now(payment).state, PaymentState::paid);
}

TEST_P(Stripe, RefusesWhatItDidNotSignLately) {
  const std::string body = session(must(check_out(alice)), "completed", "paid");
  const Webhook good = signed_by_stripe({body}, cloud.clock.now()).at(0);
  Webhook changed = good;
  changed.body.replace(changed.body.find("5000"), 1, "9");
  for (const Webhook& bad : {changed, Webhook{body, ""},
                             signed_by_stripe({body}, cloud.clock.now(), "whsec_other").at(0),
                             signed_by_stripe({body}, cloud.clock.now() - 301s).at(0)}) {
    EXPECT_THAT(refusal(deliver(cloud, bad)), HasSubstr("400 bad_signature"));
  }
  EXPECT_EQ(cloud.available(alice), money("1000"));
  // While a secret is being rolled, there is a signature for each.
  must(deliver(cloud, {body, good.signature + ",v1=" + std::string(64, '0')}));
  EXPECT_EQ(cloud.available(alice), money("1050"));
}

TEST_P(Stripe, RefundsComeOutTheSameInAnyOrder) {
  in_every_order(
      [](const Payment& paid) {
        return std::vector{
            session(paid, "completed", "unpaid"), session(paid, "async_payment_succeeded", "paid"),
            about(paid, "refund.created", "re1", R"("amount": 1200, "status": "succeeded")"),
            about(paid, "charge.refunded", "ch", R"("amount": 5000, "amount_refunded": 1200)")};
      },
      "38");
  in_every_order(
      [](const Payment& paid) {
        return std::vector{
            session(paid, "completed", "paid"),
            about(paid, "refund.created", "re1", R"("amount": 1200, "status": "pending")"),
            about(paid, "refund.failed", "re1", R"("amount": 1200, "status": "failed")")};
      },
      "50");
}

TEST_P(Stripe, DisputesComeOutTheSameInAnyOrder) {
  for (const auto& [outcome, left] : {std::pair{"lost", "0"}, {"won", "50"}}) {
    in_every_order(
        [&](const Payment& paid) {
          return std::vector{session(paid, "completed", "paid"),
                             about(paid, "charge.dispute.created", "dp",
                                   R"("amount": 5000, "status": "needs_response")"),
                             about(paid, "charge.dispute.closed", "dp",
                                   fmt::format(R"("amount": 5000, "status": "{}")", outcome))};
        },
        left);
  }
}

TEST_P(Stripe, AChargebackStopsWhatItPaidForAndAnInquiryDoesNot) {
  const Party carol = cloud.add_tenant("carol", "0");
  const Payment payment = must(check_out(carol));
  send({session(payment, "completed", "paid"),
        about(payment, "charge.dispute.created", "dp",
              R"("amount": 5000, "status": "warning_needs_response")")});
  const LeaseId lease = cloud.launch(carol);
  send({about(payment, "charge.dispute.updated", "dp",
              R"("amount": 5000, "status": "needs_response")")});
  cloud.run_for(5s);
  EXPECT_EQ(cloud.state(lease), protocol::LeaseState::stopped);
  EXPECT_EQ(now(payment).disputed, money("50"));
}

TEST_P(Stripe, LeavesAloneWhatIsNotOurs) {
  const Payment payment = must(check_out(alice));
  std::string another = session(payment, "completed", "paid");
  another.replace(another.find("cs_"), 3, "cs_other_");
  send({another, event("customer.created", R"("id": "cus_1", "status": {"any": "shape"})"),
        session(payment, "expired", "unpaid")});
  EXPECT_EQ(now(payment).state, PaymentState::expired);
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Stripe, OpensOneCheckoutForOneKeyAndKeepsItsFailuresToItself) {
  const auto ask = [&] {
    return alice.fetch("POST", "/v1/checkouts", R"({"amount": "50"})",
                       {{"idempotency-key", "once"}});
  };
  stripe.broken = true;
  EXPECT_THAT(refusal(ask()), AllOf(HasSubstr("503"), Not(HasSubstr("sk_test"))));
  EXPECT_THAT(alice.get<protocol::Page<Payment>>("/v1/payments").items, IsEmpty());
  stripe.broken = false;
  EXPECT_EQ(must(ask()), must(ask()));
  EXPECT_EQ(stripe.calls(), 2);
  EXPECT_THAT(refusal(check_out(alice, "4.99")),
              HasSubstr("the least that can be paid by card is 5.00 USD"));
}

TEST(StripesCurrencies, AreCountedInStripesOwnMinorUnits) {
  for (const auto& [currency, decimals, units] :
       {std::tuple{"JPY", 0, 50}, {"KWD", 3, 50'000}, {"ISK", 0, 5000}}) {
    Cloud cloud(store::Dialect::sqlite,
                {.billing = {.currency = currency, .currency_decimals = decimals}});
    FakeStripe stripe;
    stripe.serve(cloud);
    const Party tenant = cloud.add_tenant("alice", "0");
    const Payment payment = must(Stripe::check_out(tenant));
    EXPECT_EQ(stripe.last_form()["line_items[0][price_data][unit_amount]"], std::to_string(units));
    must(deliver(
        cloud,
        signed_by_stripe({session(payment, "completed", "paid", units)}, cloud.clock.now()).at(0)));
    EXPECT_EQ(cloud.available(tenant), money("50"));
    EXPECT_THAT(refusal(Stripe::check_out(tenant, "50.005")), HasSubstr("decimal places"));
  }
}

}  // namespace

}  // namespace sublet
