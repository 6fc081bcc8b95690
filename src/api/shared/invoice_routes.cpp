// Invoices, and the events behind them.
#include "api/service.hpp"
#include "control/billing/invoices.hpp"

namespace sublet::api {

using namespace control;
using protocol::Invoice;
using protocol::Nothing;
using protocol::Permission;

void add_invoice_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_invoices, Permission::read_cloud);
  constexpr auto invoice_in = [](Call& call) {
    return billing::invoice(call.tx, call.caller.org, call.id());
  };
  routes.add(
      "GET", routes.v1("/invoices"), {"listInvoices", "List invoices", reader},
      [](Call& call, const protocol::InvoiceListQuery& query) -> Result<protocol::Page<Invoice>> {
        return present(TRY(billing::invoices(call.tx, TRY(org_asked_for(call, query.org)),
                                             TRY(page_of(query)))),
                       [&](const billing::StoredInvoice& invoice) {
                         call.visit.trail.orgs.insert(invoice.org);
                         return invoice.read();
                       });
      });
  routes.add(
      "GET", routes.v1("/invoices/{id}"), {"getInvoice", "Show an invoice", reader},
      [=](Call& call, const Nothing&) -> Result<Invoice> { return TRY(invoice_in(call)).read(); });
  routes.add("GET", routes.v1("/invoices/{id}/evidence"),
             {"getInvoiceEvidence", "Download all that is needed to recompute an invoice", reader},
             [=](Call& call, const Nothing&) -> Result<protocol::InvoiceEvidence> {
               return billing::evidence_for(call.tx, TRY(invoice_in(call)));
             });
  routes.add(
      "GET", routes.v1("/invoices/{id}/lines/{line}/events"),
      {"listLineEvents", "List the events behind a line, which counts from 1", reader},
      [=](Call& call, const protocol::PageQuery& query) -> Result<protocol::Page<protocol::Event>> {
        call.visit.trail.resource = call.id();
        return billing::events_of_line(call.tx, TRY(invoice_in(call)), call.id(1),
                                       TRY(page_of(query)));
      });
  routes.add("GET", routes.v1("/invoice-key"),
             {"getInvoiceKey", "Show the public key that signs invoices", Needs::nothing},
             [&](Visit&, const Nothing&) -> Result<protocol::SigningKey> {
               return protocol::SigningKey{.public_key = service.keys.invoice_signer.public_key()};
             });
  if (!routes.for_staff()) return;
  routes.add(
      "POST", "/operator/v1/invoices",
      {"issueInvoice", "Issue an invoice now for all that is unbilled", Permission::manage_money,
       201},
      [&](Call& call, const protocol::NewInvoice& request) -> Result<Invoice> {
        const protocol::Organisation customer = TRY(identity::organisation(call.tx, request.org));
        call.visit.trail.orgs = {customer.id};
        return billing::issue_invoice(call.tx, service.policy.billing, service.keys, customer);
      });
}

}  // namespace sublet::api
