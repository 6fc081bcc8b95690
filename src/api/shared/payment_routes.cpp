// Payments by card and by bank transfer.
#include "api/service.hpp"
#include "control/payments/cards.hpp"
#include "control/storefront/settings.hpp"
#include "protocol/invoices.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Payment;
using protocol::Permission;

Result<Payment> check_out(const Service& service, Visit& visit, Money amount) {
  const BillingPolicy& policy = service.policy.billing;
  if (!service.stripe.is_on())
    return fail(ErrorKind::conflict, "cards_not_taken",
                "the operator does not take cards; pay by bank transfer");
  const std::string_view key = visit.request.header("idempotency-key");
  const OrgId& org = *visit.caller.org;
  std::string brand;
  const payments::Payment begun =
      TRY(visit.database.write([&](Tx& tx) -> Result<payments::Payment> {
        brand = TRY(storefront::brand(tx, policy)).name;
        return payments::begin_checkout(
            tx, policy, org, amount,
            key.empty() ? std::nullopt : std::optional(crypto::sha256_hex(key)));
      }));
  const std::string back = fmt::format("{}/billing?org={}", service.policy.site.tenant_url, org);
  const auto checkout =
      begun.checkout ? connectors::stripe::Checkout()
                     : TRY(connectors::stripe::open_checkout(
                           service.stripe, {begun.id, policy.currency, amount, brand + " credit",
                                            fmt::format("{}&payment={}", back, begun.id), back}));
  visit.trail.resource = begun.id.text();
  return visit.commit([&](Tx& tx) -> Result<Payment> {
    return view_of(tx, policy, TRY(payments::checkout_opened(tx, begun, checkout)));
  });
}

void add_card_routes(Routes& routes, const Service& service) {
  routes.add("POST", "/v1/checkouts",
             {"createCheckout", "Begin a payment by card", Permission::pay, 201, Trace::with_input},
             [&](Visit& visit, const protocol::NewCheckout& request) {
               return check_out(service, visit, request.amount);
             });
  routes.add(
      "POST", "/v1/stripe/webhook",
      {"takeStripeEvent", "Take an event that Stripe has signed", Needs::nothing, 200,
       Trace::never},
      [&](Visit& visit, const RawJson&) -> Result<Nothing> {
        const Time now = TRY(visit.database.read([](Tx& tx) { return Result<Time>(tx.now()); }));
        const auto event = TRY(connectors::stripe::read_webhook(
            service.stripe, visit.request.body, visit.request.header("stripe-signature"), now));
        TRY(visit.database.write([&](Tx& tx) {
          return payments::take_stripe_event(tx, service.policy.billing, event);
        }));
        return Nothing();
      });
}

void add_transfer_routes(Routes& routes, const BillingPolicy& policy) {
  routes.add("POST", "/operator/v1/organisations/{org}/payments",
             {"recordTransfer", "Record a bank transfer", Permission::manage_money, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewTransfer& transfer) -> Result<Payment> {
               return view_of(
                   call.tx, policy,
                   TRY(payments::record_transfer(call.tx, policy, TRY(org_in(call)), transfer)));
             });
  routes.add("POST", "/operator/v1/payments/{id}/refunds",
             {"recordRefund", "Record the refund of a bank transfer", Permission::manage_money, 200,
              Trace::with_input},
             [&](Call& call, const protocol::NewRefund& refund) -> Result<Payment> {
               return view_of(
                   call.tx, policy,
                   TRY(payments::record_refund(
                       call.tx, policy, TRY(payments::payment(call.tx, std::nullopt, call.id())),
                       refund.amount)));
             });
}

}  // namespace

void add_payment_routes(Routes& routes, const Service& service) {
  const BillingPolicy& policy = service.policy.billing;
  const Requirement reader = routes.either(Permission::read_invoices, Permission::read_cloud);
  routes.add(
      "GET", routes.v1("/payments"), {"listPayments", "List payments", reader},
      [&](Call& call, const protocol::InvoiceListQuery& query) -> Result<protocol::Page<Payment>> {
        return present(TRY(payments::payments(call.tx, TRY(org_asked_for(call, query.org)),
                                              TRY(page_of(query)))),
                       [&](const payments::Payment& payment) {
                         call.visit.trail.orgs.insert(payment.org);
                         return view_of(call.tx, policy, payment);
                       });
      });
  routes.add("GET", routes.v1("/payments/{id}"), {"getPayment", "Show a payment", reader},
             [&](Call& call, const Nothing&) -> Result<Payment> {
               return view_of(call.tx, policy,
                              TRY(payments::payment(call.tx, call.caller.org, call.id())));
             });
  routes.for_staff() ? add_transfer_routes(routes, policy) : add_card_routes(routes, service);
}

}  // namespace sublet::api
