#include "control/billing/invoices.hpp"

#include <algorithm>
#include "base/log.hpp"
#include "base/text.hpp"
#include "control/billing/statement.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/meters.hpp"
#include "control/notifications/notices.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::billing {
namespace {

// The counter's row stays locked until the commit, so numbers have no gaps.
Result<int64_t> next_number(Tx& tx) {
  TRY(tx.execute("UPDATE counters SET value = value + 1 WHERE name = 'invoice'"));
  return tx.value<int64_t>("SELECT value FROM counters WHERE name = 'invoice'");
}

}  // namespace

Result<protocol::Invoice> StoredInvoice::read() const {
  return json::parse<protocol::Invoice>(body.text);
}

Result<protocol::Invoice> issue_invoice(Tx& tx, const BillingPolicy& policy,
                                        const identity::Keyring& keys,
                                        const identity::Organisation& customer) {
  const OrgId& org = customer.id;
  TRY(identity::lock(tx, org));
  for (const leases::Lease& lease : TRY(leases::live_of(tx, org))) TRY(metering::cut(tx, lease));

  const auto previous =
      TRY(tx.find<StoredInvoice>("WHERE org = ? ORDER BY number DESC LIMIT 1", org));
  events::Head covered;
  if (previous) {
    const protocol::ChainRange chain = TRY(previous->read()).chain;
    covered = {chain.last_sequence, chain.head};
  }
  const events::Head head = TRY(events::head(tx, org));
  if (head.sequence == covered.sequence) {
    return fail(ErrorKind::conflict, "nothing_to_invoice",
                "{} has nothing that is not yet invoiced", customer.name);
  }
  const auto events = TRY(events::range(tx, org, covered.sequence + 1, head.sequence));
  Result<Statement> statement = compose(events, policy.currency_decimals);
  if (!statement) return internal("the stored events are unsound: {}", statement.error().detail);

  const protocol::Brand brand = TRY(storefront::brand(tx, policy));
  protocol::Invoice invoice{
      .id = tx.new_id<InvoiceId>(),
      .number = TRY(next_number(tx)),
      .org = org,
      .customer = customer.name,
      .issuer = brand.legal_name.value_or(brand.name),
      .issued_at = tx.now(),
      .currency = policy.currency,
      .currency_decimals = policy.currency_decimals,
      .lines = std::move(statement->lines),
      .total = statement->total,
      .chain = {covered.sequence + 1, head.sequence, covered.hash, head.hash},
      .previous_invoice = previous ? std::optional(previous->id) : std::nullopt,
      .public_key = keys.invoice_signer.public_key(),
      .terms = brand.invoice_terms};
  const RawJson body = json::canonical_of(invoice);
  TRY(tx.insert(StoredInvoice{invoice.id, org, invoice.number, body,
                              keys.invoice_signer.sign(signed_bytes(body))}));
  TRY(ledger::post(tx, {.id = invoice.id.text(),
                        .org = org,
                        .debit = ledger::Account::wallet,
                        .credit = ledger::Account::rounding,
                        .amount = invoice.total - statement->accrued}));
  TRY(notifications::tell_tenant(
      tx,
      {protocol::NoticeType::invoice_issued, org, std::nullopt, invoice.id.text(),
       fmt::format("Invoice {} from {}", invoice.number, invoice.issuer),
       fmt::format("It comes to {} {}, paid from your credit.", invoice.total, invoice.currency),
       "/invoices/" + invoice.id.text()}));
  tx.after_commit([id = invoice.id, org, total = invoice.total] {
    log::info("invoice issued", {{"invoice", id}, {"org", org}, {"total", total}});
  });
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
    found.items.push_back(TRY(events::event(tx, *next)));
  if (next != ids.end()) found.next = found.items.back().id.text();
  return found;
}

Result<protocol::InvoiceEvidence> evidence_for(Tx& tx, const StoredInvoice& invoice) {
  const protocol::ChainRange chain = TRY(invoice.read()).chain;
  return protocol::InvoiceEvidence{
      .invoice = invoice.body,
      .signature = invoice.signature,
      .events = TRY(events::range(tx, invoice.org, chain.first_sequence, chain.last_sequence))};
}

}  // namespace sublet::control::billing
