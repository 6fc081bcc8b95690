#include "control/exports/printing.hpp"

#include "base/text.hpp"
#include "control/storefront/settings.hpp"
#include "planning/rating.hpp"

namespace sublet::control::exports {
namespace {

using protocol::Invoice;
using protocol::Printable;

// "1,234.50"
std::string grouped(Money amount, int least_decimals) {
  std::string digits = amount.text(least_decimals);
  for (auto at = std::ssize(digits.substr(0, digits.find('.'))) - 3;
       at > (amount < Money() ? 1 : 0); at -= 3)
    digits.insert(at, ",");
  return digits;
}

protocol::PrintedParty party(std::string role, const std::string& name,
                             const protocol::LegalDetails& details, std::string_view reference) {
  protocol::PrintedParty printed{std::move(role), name};
  if (details.address) {
    for (const std::string_view line : text::split(*details.address, '\n'))
      printed.lines.emplace_back(line);
  }
  if (details.country)
    printed.lines.push_back(*details.country +
                            (details.subdivision ? "-" + *details.subdivision : ""));
  if (details.tax_id) printed.lines.push_back("Tax ID: " + *details.tax_id);
  if (details.reference)
    printed.lines.push_back(fmt::format("{}: {}", reference, *details.reference));
  return printed;
}

std::string minute_of(Time time) {
  return format_date(time) + " " + format_time(time).substr(11, 5);
}

protocol::PrintedLine printed(const Invoice& invoice, const protocol::InvoiceLine& line) {
  const int decimals = invoice.currency_decimals;
  protocol::PrintedLine row{.description = line.description,
                            .amount = grouped(line.amount, decimals)};
  if (line.item >= protocol::Item::promotion) return row;
  row.detail = line.item == protocol::Item::fee
                   ? format_date(line.from)
                   : fmt::format("{} to {} UTC", minute_of(line.from), minute_of(line.to));
  if (line.included > 0)
    row.detail += fmt::format(
        "; {} more were included",
        grouped(Decimal::ratio(line.included, planning::unit_of(line.item).base_units, 3).value,
                0));
  if (line.list_price != line.unit_price)
    row.detail += "; list price " + grouped(line.list_price, decimals);
  if (invoice.period && line.from < invoice.period->begins())
    row.detail += "; from an earlier month";
  row.quantity = line.item == protocol::Item::fee
                     ? "1"
                     : fmt::format("{} {}", grouped(line.units.value, 0), line.unit);
  row.price = grouped(line.unit_price, decimals);
  return row;
}

template <class Document>
Result<Printable> begin(Tx& tx, const BillingPolicy& policy, const Invoice& invoice,
                        const Document& document) {
  const protocol::Brand brand = TRY(storefront::brand(tx, policy));
  const int decimals = invoice.currency_decimals;
  Printable page{
      .brand = brand.name,
      .colour = brand.colour,
      .logo_base64 = crypto::to_base64(storefront::logo(tx).value_or(storefront::Image()).bytes),
      .currency = invoice.currency,
      .facts = {{"Issued", format_date(document.issued_at)}},
      .parties = {party("From", invoice.issuer, invoice.seller, "Registration"),
                  party("To", invoice.customer, invoice.buyer, "Your reference")},
      .sums = {{"Subtotal", grouped(document.subtotal, decimals)}},
      .total = {"Total " + invoice.currency, grouped(document.total, decimals)}};
  for (const protocol::Tax& tax : document.taxes) {
    page.sums.push_back({describe(tax), grouped(tax.amount, decimals)});
    if (tax.reverse_charged)
      page.notes.push_back({"Reverse charge",
                            fmt::format("The customer accounts for {} on this supply.", tax.name)});
  }
  if (invoice.tax_exemption) page.notes.push_back({"No tax is charged", *invoice.tax_exemption});
  return page;
}

}  // namespace

Result<Printable> printable(Tx& tx, const BillingPolicy& policy, const Invoice& invoice) {
  Printable page = TRY(begin(tx, policy, invoice, invoice));
  page.title = fmt::format("Invoice {}", invoice.number);
  if (invoice.period)
    page.facts.push_back({"Period", fmt::format("{} to {}", format_date(invoice.period->begins()),
                                                format_date(invoice.period->ends() - 1s))});
  for (const protocol::InvoiceLine& line : invoice.lines)
    page.lines.push_back(printed(invoice, line));
  const Money due = invoice.total - invoice.paid_from_credit;
  if (invoice.paid_from_credit > Money())
    page.payments.push_back(
        {"Paid from credit", grouped(-invoice.paid_from_credit, invoice.currency_decimals)});
  page.payments.push_back({"Due when issued", grouped(due, invoice.currency_decimals)});
  if (due > Money()) page.facts.push_back({"Due", format_date(invoice.due_at)});
  if (due > Money() && invoice.bank_details)
    page.notes.push_back({"How to pay", fmt::format("{}\nPlease quote invoice {}.",
                                                    *invoice.bank_details, invoice.number)});
  if (invoice.terms) page.notes.push_back({"Terms", *invoice.terms});
  page.footer = fmt::format("{} · To recompute it: sublet invoice verify", invoice.id);
  return page;
}

Result<Printable> printable(Tx& tx, const BillingPolicy& policy, const Invoice& invoice,
                            const protocol::CreditNote& note) {
  Printable page = TRY(begin(tx, policy, invoice, note));
  page.title = "Credit note " + number_of(note);
  page.facts.push_back({"Corrects", fmt::format("Invoice {} of {}", invoice.number,
                                                format_date(invoice.issued_at))});
  page.lines = {{.description = note.reason, .amount = page.sums.front().text}};
  page.notes.push_back(
      {"Credited to your account", "It goes toward that invoice, and then toward later ones."});
  page.footer = note.id.text();
  return page;
}

}  // namespace sublet::control::exports
