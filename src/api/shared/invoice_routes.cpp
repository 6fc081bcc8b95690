// Invoices and credit notes, what is due on them, and the files that go with them.
#include "api/service.hpp"
#include "base/text.hpp"
#include "connectors/pdf.hpp"
#include "control/billing/closing.hpp"
#include "control/billing/credit_notes.hpp"
#include "control/billing/disputes.hpp"
#include "control/billing/receivables.hpp"
#include "control/exports/focus.hpp"
#include "control/exports/printing.hpp"
#include "control/exports/sheets.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::CreditNote;
using protocol::Invoice;
using protocol::InvoiceListQuery;
using protocol::Nothing;
using protocol::Page;
using protocol::Permission;

Requirement reader_of(const Routes& routes) {
  return routes.either(Permission::read_invoices, Permission::read_cloud);
}

Route::About download(const Routes& routes, std::string_view name, std::string_view summary,
                      std::string_view media_type = kCsv) {
  return {.name = name, .summary = summary, .needs = reader_of(routes), .media_type = media_type};
}

Result<billing::StoredInvoice> invoice_in(Call& call) {
  return billing::invoice(call.tx, call.caller.org, call.id());
}

Result<std::pair<Invoice, CreditNote>> credit_note_in(Call& call) {
  CreditNote note = TRY(billing::credit_note(call.tx, call.caller.org, call.id()));
  return std::pair(TRY(TRY(billing::invoice(call.tx, note.org, note.invoice.text())).read()),
                   std::move(note));
}

// The helper program runs outside the transaction.
template <class Compose>
auto printing(Compose compose) {
  return [compose](Visit& visit, const Nothing&) -> Result<Content> {
    const protocol::Printable document = TRY(visit.database.read([&](Tx& tx) {
      Call call{tx, visit};
      return compose(call);
    }));
    std::string name = text::lower(document.title) + ".pdf";
    std::ranges::replace(name, ' ', '-');
    return attachment(visit, name, TRY(connectors::render_pdf(document)));
  };
}

void add_reading_routes(Routes& routes, const Service& service) {
  const Requirement reader = reader_of(routes);
  routes.add("GET", routes.v1("/invoices"), {"listInvoices", "List invoices", reader},
             [](Call& call, const InvoiceListQuery& query) -> Result<Page<Invoice>> {
               return present(TRY(billing::invoices(call.tx, TRY(org_asked_for(call, query.org)),
                                                    TRY(page_of(query)))),
                              [&](const billing::StoredInvoice& invoice) {
                                call.visit.trail.orgs.insert(invoice.org);
                                return invoice.read();
                              });
             });
  routes.add(
      "GET", routes.v1("/invoices/{id}"), {"getInvoice", "Show an invoice", reader},
      [](Call& call, const Nothing&) -> Result<Invoice> { return TRY(invoice_in(call)).read(); });
  routes.add("GET", routes.v1("/invoices/{id}/evidence"),
             {"getInvoiceEvidence", "Download all that is needed to recompute an invoice", reader},
             [](Call& call, const Nothing&) -> Result<protocol::InvoiceEvidence> {
               return billing::evidence_for(call.tx, TRY(invoice_in(call)));
             });
  routes.add("GET", routes.v1("/invoices/{id}/lines/{line}/events"),
             {"listLineEvents", "List the events behind a line, which counts from 1", reader},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::Event>> {
               call.visit.trail.resource = call.id();
               return billing::events_of_line(call.tx, TRY(invoice_in(call)), call.id(1),
                                              TRY(page_of(query)));
             });
  routes.add("GET", routes.v1("/invoice-key"),
             {"getInvoiceKey", "Show the public key that signs invoices", Needs::nothing},
             [&](Visit&, const Nothing&) -> Result<protocol::SigningKey> {
               return protocol::SigningKey{.public_key = service.keys.invoice_signer.public_key()};
             });
  routes.add("GET", routes.v1("/invoices/{id}/settlement"),
             {"getSettlement", "Show what is paid, credited and due on an invoice", reader},
             [](Call& call, const Nothing&) -> Result<protocol::Settlement> {
               return billing::settlement_of(call.tx, TRY(invoice_in(call)));
             });
  routes.add("GET", routes.v1("/open-invoices"),
             {"listOpenInvoices", "List the invoices that are unpaid or disputed", reader},
             [](Call& call, const InvoiceListQuery& query) -> Result<Page<protocol::Settlement>> {
               auto page = store::page_through(
                   TRY(billing::open_invoices(call.tx, TRY(org_asked_for(call, query.org)))),
                   TRY(page_of(query)));
               for (const protocol::Settlement& invoice : page.rows)
                 call.visit.trail.orgs.insert(invoice.org);
               return present(std::move(page));
             });
  routes.add("GET", routes.v1("/credit-notes"), {"listCreditNotes", "List credit notes", reader},
             [](Call& call, const InvoiceListQuery& query) -> Result<Page<CreditNote>> {
               auto page = TRY(billing::credit_notes(call.tx, TRY(org_asked_for(call, query.org)),
                                                     TRY(page_of(query))));
               for (const CreditNote& note : page.rows) call.visit.trail.orgs.insert(note.org);
               return present(std::move(page));
             });
  routes.add("GET", routes.v1("/credit-notes/{id}"),
             {"getCreditNote", "Show a credit note", reader}, [](Call& call, const Nothing&) {
               return billing::credit_note(call.tx, call.caller.org, call.id());
             });
}

void add_download_routes(Routes& routes, const BillingPolicy& policy) {
  constexpr std::string_view kPdf = "application/pdf";
  routes.add("GET", routes.v1("/invoices/{id}/pdf"),
             download(routes, "getInvoicePdf", "Download an invoice as a PDF", kPdf),
             printing([&](Call& call) -> Result<protocol::Printable> {
               return exports::printable(call.tx, policy, TRY(TRY(invoice_in(call)).read()));
             }));
  routes.add("GET", routes.v1("/credit-notes/{id}/pdf"),
             download(routes, "getCreditNotePdf", "Download a credit note as a PDF", kPdf),
             printing([&](Call& call) -> Result<protocol::Printable> {
               const auto [invoice, note] = TRY(credit_note_in(call));
               return exports::printable(call.tx, policy, invoice, note);
             }));
  routes.add("GET", routes.v1("/invoices/{id}/csv"),
             download(routes, "exportInvoice", "Export an invoice's lines and taxes"),
             [](Call& call, const Nothing&) -> Result<Content> {
               const Invoice invoice = TRY(TRY(invoice_in(call)).read());
               return attachment(call.visit, fmt::format("invoice-{}.csv", invoice.number),
                                 exports::invoice_csv(invoice));
             });
  routes.add("GET", routes.v1("/invoices/{id}/focus.csv"),
             download(routes, "exportInvoiceFocus", "Export an invoice in the FOCUS format"),
             [](Call& call, const Nothing&) -> Result<Content> {
               const Invoice invoice = TRY(TRY(invoice_in(call)).read());
               return attachment(call.visit, fmt::format("invoice-{}-focus.csv", invoice.number),
                                 TRY(exports::focus_csv(call.tx, invoice)));
             });
  routes.add("GET", routes.v1("/credit-notes/{id}/focus.csv"),
             download(routes, "exportCreditNoteFocus", "Export a credit note in the FOCUS format"),
             [](Call& call, const Nothing&) -> Result<Content> {
               const auto [invoice, note] = TRY(credit_note_in(call));
               return attachment(call.visit, fmt::format("credit-note-{}-focus.csv", note.number),
                                 exports::focus_csv(invoice, note));
             });
  routes.add(
      "GET", routes.v1("/invoices.csv"),
      download(routes, "exportInvoiceRegister", "Export a row for each invoice and credit note"),
      [](Call& call, const protocol::ExportQuery& query) -> Result<Content> {
        return attachment(
            call.visit, "invoices.csv",
            TRY(exports::register_csv(call.tx, TRY(org_asked_for(call, query.org)), query)));
      });
  routes.add("GET", routes.v1("/ledger.csv"),
             download(routes, "exportLedger", "Export the ledger's transfers"),
             [&](Call& call, const protocol::ExportQuery& query) -> Result<Content> {
               return attachment(call.visit, "ledger.csv",
                                 TRY(exports::ledger_csv(
                                     call.tx, policy, TRY(org_asked_for(call, query.org)), query)));
             });
}

void add_issuing_routes(Routes& routes, const Service& service) {
  constexpr Permission kFinance = Permission::manage_money;
  const BillingPolicy& policy = service.policy.billing;
  routes.add("POST", "/operator/v1/invoices",
             {"issueInvoice", "Issue an invoice now for all that is unbilled", kFinance, 201},
             [&](Call& call, const protocol::NewInvoice& request) -> Result<Invoice> {
               const protocol::Organisation customer =
                   TRY(identity::organisation(call.tx, request.org));
               call.visit.trail.orgs = {customer.id};
               return billing::issue_invoice(call.tx, policy, service.keys, customer);
             });
  routes.add(
      "POST", "/operator/v1/invoices/{id}/credit-notes",
      {"issueCreditNote", "Credit all or part of an invoice", kFinance, 201, Trace::with_input},
      [&](Call& call, const protocol::NewCreditNote& request) -> Result<CreditNote> {
        return billing::issue_credit_note(call.tx, policy, TRY(invoice_in(call)), request);
      });
  routes.add("DELETE", "/operator/v1/invoices/{id}/dispute",
             {"closeDispute", "Close an invoice's dispute with no credit", kFinance},
             [](Call& call, const Nothing&) -> Result<protocol::Dispute> {
               return billing::close_dispute(call.tx, TRY(invoice_in(call)));
             });
  routes.add("GET", "/operator/v1/closes",
             {"listCloses", "List the months that are closed", Permission::read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::Close>> {
               return present(TRY(billing::closes(call.tx, TRY(page_of(query)))));
             });
  routes.add("POST", "/operator/v1/closes",
             {"closeMonth", "Invoice every customer for a month; it is safe to repeat", kFinance,
              200, Trace::with_input},
             [&](Visit& visit, const protocol::NewClose& request) -> Result<protocol::Close> {
               const Result<protocol::Close> close =
                   billing::close_month(visit.database, policy, service.keys, request.period);
               return visit.commit([&](Tx&) { return close; });
             });
}

}  // namespace

void add_invoice_routes(Routes& routes, const Service& service) {
  add_reading_routes(routes, service);
  add_download_routes(routes, service.policy.billing);
  if (routes.for_staff()) return add_issuing_routes(routes, service);
  routes.add("POST", "/v1/invoices/{id}/dispute",
             {"disputeInvoice", "Dispute an invoice, which opens a ticket", Permission::pay, 201},
             [](Call& call, const protocol::NewDispute& request) -> Result<protocol::Dispute> {
               const billing::StoredInvoice invoice = TRY(invoice_in(call));
               return billing::open_dispute(
                   call.tx, invoice, TRY(billing::settlement_of(call.tx, invoice)).amount_due,
                   author_of(call.caller), request.reason);
             });
}

}  // namespace sublet::api
