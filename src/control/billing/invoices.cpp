#include "control/billing/invoices.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/billing/statement.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/meters.hpp"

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

  protocol::Invoice invoice{
      .id = tx.new_id<InvoiceId>(),
      .number = TRY(next_number(tx)),
      .org = org,
      .customer = customer.name,
      .issuer = policy.issuer,
      .issued_at = tx.now(),
      .currency = policy.currency,
      .currency_decimals = policy.currency_decimals,
      .lines = std::move(statement->lines),
      .total = statement->total,
      .chain = {covered.sequence + 1, head.sequence, covered.hash, head.hash},
      .previous_invoice = previous ? std::optional(previous->id) : std::nullopt,
      .public_key = keys.invoice_signer.public_key()};
  const RawJson body = json::canonical_of(invoice);
  TRY(tx.insert(StoredInvoice{invoice.id, org, invoice.number, body,
                              keys.invoice_signer.sign(signed_bytes(body))}));
  TRY(ledger::post(tx, {.id = invoice.id.text(),
                        .org = org,
                        .debit = ledger::Account::wallet,
                        .credit = ledger::Account::rounding,
                        .amount = invoice.total - statement->accrued}));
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
  return org ? store::page<StoredInvoice>(tx, page, "org = ?", *org)
             : store::page<StoredInvoice>(tx, page, "1 = 1");
}

Result<protocol::InvoiceEvidence> evidence_for(Tx& tx, const StoredInvoice& invoice) {
  const protocol::ChainRange chain = TRY(invoice.read()).chain;
  return protocol::InvoiceEvidence{
      .invoice = invoice.body,
      .signature = invoice.signature,
      .events = TRY(events::range(tx, invoice.org, chain.first_sequence, chain.last_sequence))};
}

}  // namespace sublet::control::billing
