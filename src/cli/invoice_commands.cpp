// sublet invoice, sublet admin invoices, and the exports for an accountant
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/tables.hpp"
#include "protocol/invoices.hpp"

namespace sublet::cli {
namespace {

using protocol::CreditNote;
using protocol::Invoice;
using protocol::Settlement;

SUBLET_ENUM(Format, pdf, csv, focus)
SUBLET_ENUM(Export, ledger, invoices, usage)

std::string path_of(Role side, const Given& given, std::string_view more = {}) {
  return path_to(v1(side, "/invoices"), given.text("INVOICE"), more);
}

void print_invoice(const Invoice& invoice) {
  const auto sum = [&](std::string label, Money amount) -> Row {
    return {std::move(label), "", "", "", amount.text(invoice.currency_decimals)};
  };
  print_line(fmt::format("Invoice {} ({}){}", invoice.number, invoice.id,
                         invoice.period ? " for " + invoice.period->text() : ""));
  print_line(fmt::format("From {} to {}, issued {} UTC", invoice.issuer, invoice.customer,
                         clock_time(invoice.issued_at)));
  print_line("");
  std::vector<Row> rows{{"CHARGE", "QUANTITY", "PRICE", "EVENTS", invoice.currency}};
  for (const protocol::InvoiceLine& line : invoice.lines) {
    rows.push_back({line.description, fmt::format("{} {}", line.units, line.unit),
                    line.unit_price.text(), std::to_string(line.event_ids.size()),
                    line.amount.text(invoice.currency_decimals)});
  }
  if (!invoice.taxes.empty()) rows.push_back(sum("Subtotal", invoice.subtotal));
  for (const protocol::Tax& tax : invoice.taxes) rows.push_back(sum(describe(tax), tax.amount));
  rows.push_back(sum("Total", invoice.total));
  if (invoice.total != invoice.paid_from_credit)
    rows.push_back(
        sum("To pay by " + format_date(invoice.due_at), invoice.total - invoice.paid_from_credit));
  print_rows(rows);
  if (!invoice.terms) return;
  print_line("");
  for (const std::string_view line : text::split(*invoice.terms, '\n')) print_line(line);
}

Result<> list_invoices(Role side, Api& api, const Given& given) {
  const auto open = TRY(api.list<Settlement>(v1(side, "/open-invoices"))).items;
  return show_list(
      given, api.list<Invoice>(v1(side, "/invoices")),
      {"NUMBER", "ISSUED (UTC)", "CUSTOMER", "TOTAL", "STATE", "ID"}, "There are no invoices yet.",
      [&](const Invoice& invoice) -> Row {
        const auto owed = std::ranges::find(open, invoice.id, &Settlement::invoice);
        return {
            std::to_string(invoice.number),
            clock_time(invoice.issued_at),
            invoice.customer,
            fmt::format("{} {}", invoice.total.text(invoice.currency_decimals), invoice.currency),
            owed == open.end() ? "paid"
                               : fmt::format("{}: {} by {}", name_of(owed->state), owed->amount_due,
                                             format_date(owed->due_at)),
            invoice.id.text()};
      });
}

Result<> download(Role side, Api& api, const Given& given) {
  const bool is_note = CreditNoteId::parse(given.text("INVOICE")).has_value();
  const Format format = TRY(given.get<Format>("--format")).value_or(Format::pdf);
  if (is_note && format == Format::csv)
    return invalid("--format: a credit note comes as pdf or focus");
  return save_download(
      given,
      TRY(api.fetch(
          "GET",
          path_to(v1(side, is_note ? "/credit-notes" : "/invoices"), given.text("INVOICE"),
                  format == Format::focus ? "/focus.csv" : fmt::format("/{}", name_of(format))))));
}

const Row kNoteHeading{"NUMBER", "ISSUED (UTC)", "CUSTOMER", "INVOICE", "TOTAL", "REASON", "ID"};

Row note_row(const CreditNote& note) {
  return {number_of(note),
          clock_time(note.issued_at),
          note.customer,
          std::to_string(note.invoice_number),
          fmt::format("{} {}", note.total, note.currency),
          note.reason,
          note.id.text()};
}

std::vector<Command> tenant_commands(const Option& invoice) {
  return {{"dispute",
           "Dispute an invoice, which opens a ticket",
           {invoice, {"--reason", "TEXT", "What is wrong", Option::Kind::required}, json_flag()},
           as(Role::tenant,
              [](Api& api, const Given& given) {
                return show(
                    given,
                    api.send<protocol::Dispute>("POST", path_of(Role::tenant, given, "/dispute"),
                                                protocol::NewDispute{given.text("--reason")}),
                    [](const protocol::Dispute& dispute) {
                      print_line(fmt::format("Opened {}. The invoice is not overdue meanwhile.",
                                             dispute.ticket));
                    });
              })},
          {"key",
           "Print the operator's public key for invoices",
           {json_flag()},
           as(Role::tenant,
              [](Api& api, const Given& given) {
                return show(given, api.get<protocol::SigningKey>("/v1/invoice-key"),
                            [](const protocol::SigningKey& key) { print_line(key.public_key); });
              })},
          verify_command()};
}

std::vector<Command> staff_commands(const Option& invoice) {
  constexpr Role kSide = Role::operator_;
  return {
      {"issue",
       "Invoice all that is unbilled, now",
       {org_argument(), json_flag()},
       as(kSide,
          [](Api& api, const Given& given) {
            return show(given,
                        api.send<Invoice>("POST", "/operator/v1/invoices",
                                          protocol::NewInvoice{given.text("ORG")}),
                        &print_invoice);
          })},
      {"close",
       "Invoice every customer for a month; it is safe to repeat",
       {{"MONTH", "", "Such as 2026-01 (last month)"}, json_flag()},
       as(kSide,
          [](Api& api, const Given& given) -> Result<> {
            return show(
                given,
                api.send<protocol::Close>("POST", "/operator/v1/closes",
                                          protocol::NewClose{TRY(given.get<Month>("MONTH"))}),
                [](const protocol::Close& close) {
                  print_line(fmt::format("{} is closed, with {} for {} in all.", close.period,
                                         text::count_of(close.invoices, "invoice"), close.total));
                });
          })},
      {"credit",
       "Issue a credit note",
       {invoice,
        {"AMOUNT", "", "Before tax (all that is left)"},
        {"--reason", "TEXT", "It is printed on the note", Option::Kind::required},
        {"--at-expense-of", "LEASE",
         "The id of a lease on it, whose supplier then bears the credit"},
        json_flag()},
       as(kSide,
          [](Api& api, const Given& given) -> Result<> {
            const protocol::NewCreditNote note{given.text("--reason"),
                                               TRY(given.get<Money>("AMOUNT")),
                                               TRY(given.get<LeaseId>("--at-expense-of"))};
            return show(
                given, api.send<CreditNote>("POST", path_of(kSide, given, "/credit-notes"), note),
                [](const CreditNote& issued) { print_rows({kNoteHeading, note_row(issued)}); });
          })},
      {"uphold",
       "Close an invoice's dispute with no credit",
       {invoice, json_flag()},
       as(kSide, [](Api& api, const Given& given) {
         return show(given, api.remove<protocol::Dispute>(path_of(kSide, given, "/dispute")),
                     [](const protocol::Dispute&) { print_line("The dispute is closed."); });
       })}};
}

}  // namespace

Result<> save_evidence(Api& api, const Given& given, const std::string& path,
                       std::string_view command) {
  TRY(save_download(given, json::indent(TRY(api.fetch("GET", path + "/evidence"))) + "\n"));
  if (given.has("--output"))
    tell(fmt::format("Saved. Check it with `sublet {} verify {}`.", command,
                     given.text("--output")));
  return {};
}

Command invoices_group(Role side) {
  const Option invoice = argument("INVOICE", "Its id");
  Command invoices = group(
      side == Role::tenant ? "invoice" : "invoices",
      side == Role::tenant ? "Read invoices and check them" : "Issue, read and correct invoices",
      {{"ls",
        "List invoices, and what is due on them",
        {json_flag()},
        as(side, std::bind_front(&list_invoices, side))},
       {"show",
        "Show an invoice",
        {invoice, json_flag()},
        as(side,
           [side](Api& api, const Given& given) {
             return show(given, api.get<Invoice>(path_of(side, given)), &print_invoice);
           })},
       {"download",
        "Download an invoice or a credit note",
        {invoice, {"--format", "pdf|csv|focus", "What to have it as (pdf)"}, output_option()},
        as(side, std::bind_front(&download, side))},
       {"evidence",
        "Download an invoice with the events behind it",
        {invoice, output_option()},
        as(side,
           [side](Api& api, const Given& given) {
             return save_evidence(api, given, path_of(side, given), "invoice");
           })},
       {"credit-notes",
        "List credit notes",
        {json_flag()},
        as(side, [side](Api& api, const Given& given) {
          return show_list(given, api.list<CreditNote>(v1(side, "/credit-notes")), kNoteHeading,
                           "There are no credit notes.", &note_row);
        })}});
  std::ranges::move((side == Role::tenant ? tenant_commands : staff_commands)(invoice),
                    std::back_inserter(invoices.children));
  return invoices;
}

Command export_command(Role side) {
  std::vector<Option> options{
      argument("WHAT", side == Role::tenant ? "ledger, invoices or usage" : "ledger or invoices"),
      {"--from", "TIME", "A date or an RFC 3339 time (the start of this month, UTC)"},
      {"--to", "TIME", "Not included (now)"},
      output_option()};
  if (side == Role::operator_) options.push_back({"--org", "ORG", "Only this customer's"});
  return {"export", "Export the books as CSV", options,
          as(side, [side](Api& api, const Given& given) -> Result<> {
            const Export what = *TRY(given.get<Export>("WHAT"));
            if (what == Export::usage && side != Role::tenant)
              return invalid("WHAT: use ledger or invoices");
            return save_download(
                given,
                TRY(api.fetch("GET", v1(side, fmt::format("/{}.csv?{}", name_of(what),
                                                          net::encode(query_from(
                                                              given, {"from", "to", "org"})))))));
          })};
}

}  // namespace sublet::cli
