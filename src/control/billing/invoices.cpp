#include "control/billing/invoices.hpp"

#include <algorithm>
#include "base/log.hpp"
#include "base/text.hpp"
#include "control/billing/promotions.hpp"
#include "control/contracts/legal_details.hpp"
#include "control/contracts/taxes.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/notifications/notices.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::billing {
namespace {

Result<> post(Tx& tx, const protocol::Invoice& invoice, Money accrued) {
  using enum ledger::Account;
  const auto transfer = [&](std::string_view part, ledger::Account credit, Money amount) {
    return ledger::Transfer{fmt::format("{}{}", invoice.id, part),
                            invoice.org,
                            ledger::Cause::invoice,
                            wallet,
                            credit,
                            amount};
  };
  return ledger::post(tx, {transfer("", unbilled, accrued),
                           transfer("/rounding", rounding, invoice.subtotal - accrued),
                           transfer("/tax", tax, invoice.total - invoice.subtotal)});
}

Result<> announce(Tx& tx, const BillingPolicy& policy, const protocol::Invoice& invoice) {
  tx.after_commit([id = invoice.id, org = invoice.org, total = invoice.total] {
    log::info("invoice issued", {{"invoice", id}, {"org", org}, {"total", total}});
  });
  const Money due = invoice.total - invoice.paid_from_credit;
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::invoice_issued, invoice.org, std::nullopt, invoice.id.text(),
           fmt::format("Invoice {} from {}", invoice.number, invoice.issuer),
           fmt::format("It comes to {}, {}.", describe(policy, invoice.total),
                       due == Money() ? "paid from your credit"
                                      : fmt::format("and {} is due by {}", describe(policy, due),
                                                    format_date(invoice.due_at))),
           "/invoices/" + invoice.id.text()});
}

}  // namespace

Result<int64_t> highest_number(Tx& tx) {
  return tx.value<int64_t>(
      "SELECT MAX(value) FROM counters WHERE name IN ('invoice', 'credit_note', 'payout')");
}

Result<> number_after(Tx& tx, int64_t number) {
  TRY(tx.execute("UPDATE counters SET value = ? WHERE name IN ('invoice', 'credit_note', 'payout')",
                 number));
  return {};
}

Result<int64_t> next_number(Tx& tx, std::string_view series) {
  TRY(tx.execute("UPDATE counters SET value = value + 1 WHERE name = ?", series));
  return tx.value<int64_t>("SELECT value FROM counters WHERE name = ?", series);
}

Result<protocol::Invoice> StoredInvoice::read() const {
  return json::parse<protocol::Invoice>(body.text, json::Reading::foreign);
}

Result<protocol::Invoice> issue_invoice(Tx& tx, const BillingPolicy& policy,
                                        const identity::Keyring& keys,
                                        const identity::Organisation& customer,
                                        std::optional<Month> period) {
  const OrgId& org = customer.id;
  TRY(identity::lock(tx, org));
  Draft draft = TRY(Draft::of(tx, policy, org, period));
  TRY(apply_promotions(tx, draft));
  Statement statement = draft.statement();
  const contracts::Account buyer = TRY(contracts::account(tx, org));
  const bool is_own_use =
      buyer.contract.use != protocol::AccountUse::customer && statement.subtotal == Money();
  if (period ? statement.lines.empty() || is_own_use
             : statement.lines.empty() && draft.chain.last_sequence < draft.chain.first_sequence) {
    return fail(ErrorKind::conflict, "nothing_to_invoice",
                "{} has nothing that is not yet invoiced", customer.name);
  }
  draft.chain.carried_forward = std::move(statement.carried_forward);

  const protocol::Brand brand = TRY(storefront::brand(tx, policy));
  const protocol::Seller seller = TRY(contracts::seller(tx));
  protocol::Invoice invoice{
      .id = tx.new_id<InvoiceId>(),
      .org = org,
      .customer = buyer.details.name.value_or(customer.name),
      .issuer = seller.details.name.value_or(brand.legal_name.value_or(brand.name)),
      .buyer = buyer.details,
      .seller = seller.details,
      .period = period,
      .issued_at = tx.now(),
      .due_at = tx.now() + 24h * buyer.contract.due_days,
      .currency = policy.currency,
      .currency_decimals = policy.currency_decimals,
      .lines = std::move(statement.lines),
      .subtotal = statement.subtotal,
      .taxes = TRY(contracts::taxes_for(tx, buyer)),
      .tax_exemption = buyer.contract.tax_exemption,
      .bank_details = seller.bank_details,
      .chain = draft.chain,
      .previous_invoice = draft.previous_invoice,
      .public_key = keys.invoice_signer.public_key(),
      .terms = brand.invoice_terms};
  invoice.total =
      invoice.subtotal + levy(invoice.taxes, invoice.subtotal, policy.currency_decimals);
  invoice.paid_from_credit = std::max(
      std::min(TRY(ledger::balance(tx, org, ledger::Account::wallet)), invoice.total), Money());
  invoice.number = TRY(next_number(tx, "invoice"));

  const RawJson body = json::canonical_of(invoice);
  TRY(tx.insert(StoredInvoice{invoice.id, org, invoice.number, body,
                              keys.invoice_signer.sign(signed_bytes(body)), period,
                              invoice.customer, invoice.total, invoice.issued_at, invoice.due_at}));
  TRY(post(tx, invoice, statement.accrued));
  TRY(announce(tx, policy, invoice));
  return invoice;
}

Result<StoredInvoice> invoice(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<StoredInvoice>("WHERE id = ?", id));
  if (!found || (org && found->org != *org)) {
    return not_found("there is no invoice \"{}\"", text::printable(id));
  }
  return *std::move(found);
}

Result<store::PageOf<StoredInvoice>> invoices(Tx& tx, const std::optional<OrgId>& org,
                                              const store::PageRequest& page) {
  return store::page<StoredInvoice>(tx, page, store::Where().given("org = ?", org));
}

Result<protocol::Page<protocol::Event>> events_of_line(Tx& tx, const StoredInvoice& invoice,
                                                       std::string_view line,
                                                       const store::PageRequest& page) {
  const auto lines = TRY(invoice.read()).lines;
  const int64_t number = text::to_integer(line).value_or(0);
  if (number < 1 || number > std::ssize(lines))
    return not_found("the invoice has no line \"{}\"; they count from 1", text::printable(line));
  std::vector<EventId> ids = lines[number - 1].event_ids;
  if (page.backwards) std::ranges::reverse(ids);
  auto next = page.after.empty() ? ids.begin() : std::ranges::find(ids, page.after, &EventId::text);
  if (!page.after.empty()) {
    if (next == ids.end()) return invalid("after: use the `next` of the page before");
    ++next;
  }
  protocol::Page<protocol::Event> found;
  for (; next != ids.end() && std::ssize(found.items) < page.limit; ++next)
    found.items.push_back(TRY(json::parse<protocol::Event>(TRY(events::event(tx, *next)).text)));
  if (next != ids.end()) found.next = found.items.back().id.text();
  return found;
}

Result<protocol::InvoiceEvidence> evidence_for(Tx& tx, const StoredInvoice& invoice) {
  const protocol::ChainRange chain = TRY(invoice.read()).chain;
  protocol::InvoiceEvidence evidence{.invoice = invoice.body, .signature = invoice.signature};
  for (const protocol::EventMark& mark : chain.brought_forward)
    evidence.events.push_back(TRY(events::event(tx, mark.id)));
  std::ranges::move(TRY(events::range(tx, invoice.org, chain.first_sequence, chain.last_sequence)),
                    std::back_inserter(evidence.events));
  return evidence;
}

}  // namespace sublet::control::billing
