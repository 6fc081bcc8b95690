#include "control/exports/sheets.hpp"

#include "base/escaping.hpp"
#include "base/text.hpp"
#include "control/billing/credit_notes.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/usage.hpp"

namespace sublet::control::exports {
namespace {

using protocol::Invoice;

Result<std::pair<Time, Time>> period_of(const protocol::ExportQuery& query, Time now) {
  return metering::period_of(
      {query.from, query.to.value_or(std::max(query.from.value_or(now), now) + 24h)}, now);
}

std::string headed(const std::vector<std::string>& headings) {
  return std::string(text::kByteOrderMark) + text::csv_line(headings);
}

// A credit note has the sign -1.
template <class Document>
std::string register_row(std::string_view kind, std::string number, const Document& document,
                         const Invoice& invoice, int sign) {
  const auto amount = [&](Money value) {
    return value.scaled(sign, 1).text(invoice.currency_decimals);
  };
  std::vector<std::string> taxes;
  taxes.reserve(document.taxes.size());
  for (const protocol::Tax& tax : document.taxes)
    taxes.push_back(fmt::format("{} {} {}%: {}", tax.jurisdiction, tax.name, tax.rate,
                                tax.reverse_charged ? "reverse charge" : amount(tax.amount)));
  return text::csv_line(
      {std::string(kind), std::move(number), format_date(document.issued_at),
       sign > 0 ? format_date(invoice.due_at) : "", invoice.period ? invoice.period->text() : "",
       invoice.customer, invoice.buyer.country.value_or(""), invoice.buyer.tax_id.value_or(""),
       amount(document.subtotal), amount(document.total - document.subtotal),
       amount(document.total), invoice.currency,
       invoice.tax_exemption.value_or(text::join(taxes, "; ")),
       sign > 0 ? "" : std::to_string(invoice.number), document.id.text(), invoice.org.text()});
}

// One day's, in the order of their times.
std::vector<ledger::Transfer> with_usage_summed(std::vector<ledger::Transfer> transfers) {
  std::vector<ledger::Transfer> summed;
  std::optional<size_t> usage;
  for (ledger::Transfer& transfer : transfers) {
    const bool is_usage = transfer.cause == ledger::Cause::usage;
    if (is_usage && usage && summed[*usage].debit == transfer.debit) {
      summed[*usage].amount += transfer.amount;
      continue;
    }
    if (is_usage) {
      usage = summed.size();
      transfer.id = fmt::format("usage/{}/{}", transfer.org, format_date(transfer.at));
    }
    summed.push_back(std::move(transfer));
  }
  return summed;
}

}  // namespace

std::string invoice_csv(const Invoice& invoice) {
  std::string csv = headed({"invoice", "item", "description", "project", "lease", "from", "to",
                            "units", "unit", "unit_price", "amount", "currency"});
  const std::string number = std::to_string(invoice.number);
  for (const protocol::InvoiceLine& line : invoice.lines) {
    csv += text::csv_line(
        {number, std::string(name_of(line.item)), line.description,
         line.project.value_or(ProjectId()).text(), line.lease.value_or(LeaseId()).text(),
         format_time(line.from), format_time(line.to), line.units.text(), line.unit,
         line.unit_price.text(), line.amount.text(invoice.currency_decimals), invoice.currency});
  }
  for (const protocol::Tax& tax : invoice.taxes) {
    csv += text::csv_line({number, "tax", protocol::describe(tax), "", "", "", "", "", "", "",
                           tax.amount.text(invoice.currency_decimals), invoice.currency});
  }
  return csv;
}

Result<std::string> register_csv(Tx& tx, const std::optional<OrgId>& org,
                                 const protocol::ExportQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  std::string csv =
      headed({"kind", "number", "issued", "due", "period", "customer", "country", "tax_id",
              "subtotal", "tax", "total", "currency", "taxes", "credits_invoice", "id", "org"});
  constexpr std::string_view kIssued =
      "WHERE issued_at >= ? AND issued_at < ? AND org = COALESCE(?, org) ORDER BY number";
  for (const InvoiceId& id : TRY(tx.select<InvoiceId>(
           fmt::format("SELECT id FROM invoices {}", kIssued), from, to, org))) {
    const Invoice invoice = TRY(TRY(billing::invoice(tx, org, id.text())).read());
    csv += register_row("invoice", std::to_string(invoice.number), invoice, invoice, 1);
  }
  for (const protocol::CreditNote& note : TRY(tx.all<protocol::CreditNote>(kIssued, from, to, org)))
    csv += register_row("credit_note", number_of(note), note,
                        TRY(TRY(billing::invoice(tx, org, note.invoice.text())).read()), -1);
  return csv;
}

Result<std::string> ledger_csv(Tx& tx, const BillingPolicy& policy, const std::optional<OrgId>& org,
                               const protocol::ExportQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  std::string csv =
      headed({"date", "customer", "cause", "debit", "credit", "amount", "currency", "id", "org"});
  for (const identity::Organisation& customer :
       TRY(tx.all<identity::Organisation>("WHERE id = COALESCE(?, id) ORDER BY id", org))) {
    for (const int64_t number :
         TRY(tx.select<int64_t>("SELECT DISTINCT at / 86400000 FROM ledger_transfers WHERE org = ? "
                                "AND at >= ? AND at < ? ORDER BY 1",
                                customer.id, from, to))) {
      const Time day(24h * number);
      for (const ledger::Transfer& transfer : with_usage_summed(TRY(tx.all<ledger::Transfer>(
               "WHERE org = ? AND at >= ? AND at < ? ORDER BY at, id", customer.id,
               std::max(day, from), std::min(day + 24h, to))))) {
        csv += text::csv_line(
            {format_date(day), customer.name, std::string(name_of(transfer.cause)),
             std::string(name_of(transfer.debit)), std::string(name_of(transfer.credit)),
             transfer.amount.text(policy.currency_decimals), policy.currency, transfer.id,
             customer.id.text()});
      }
    }
  }
  return csv;
}

}  // namespace sublet::control::exports
