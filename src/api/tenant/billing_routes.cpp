// A tenant's balance, usage and invoices.
#include "api/listings.hpp"
#include "control/billing/invoices.hpp"
#include "control/metering/usage.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;

void add_billing_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/v1/balance",
             {"getBalance", "Show the credit that is left", Needs::tenant_key},
             [&](Call& call, const Nothing&) {
               return metering::balance(call.tx, service.policy.billing, call.tenant().org);
             });
  routes.add("GET", "/v1/usage", {"getUsage", "Show billed time by lease", Needs::tenant_key},
             [&](Call& call, const protocol::UsageQuery& query) {
               return metering::usage(call.tx, service.policy.billing, call.tenant(), query);
             });
  routes.add(
      "GET", "/v1/invoices", {"listInvoices", "List invoices", Needs::organisation_key},
      [](Call& call, const protocol::PageQuery& query) { return list_invoices(call, query); });
  routes.add("GET", "/v1/invoices/{id}", {"getInvoice", "Show an invoice", Needs::organisation_key},
             [](Call& call, const Nothing&) -> Result<protocol::Invoice> {
               return TRY(billing::invoice(call.tx, call.tenant().org, call.id())).read();
             });
  routes.add("GET", "/v1/invoices/{id}/evidence",
             {"getInvoiceEvidence", "Download all that is needed to recompute an invoice",
              Needs::organisation_key},
             [](Call& call, const Nothing&) { return invoice_evidence(call); });
  routes.add("GET", "/v1/invoice-key",
             {"getInvoiceKey", "Show the public key that signs invoices", Needs::nothing},
             [&](Call&, const Nothing&) -> Result<protocol::SigningKey> {
               return protocol::SigningKey{.public_key = service.keys.invoice_signer.public_key()};
             });
}

}  // namespace sublet::api
