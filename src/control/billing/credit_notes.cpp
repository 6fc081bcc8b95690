#include "control/billing/credit_notes.hpp"

#include "base/text.hpp"
#include "control/billing/disputes.hpp"
#include "control/billing/receivables.hpp"
#include "control/billing/statement.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/takings.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::billing {

using protocol::CreditNote;

namespace {

// A supplier bears no more than it has earned from the lease.
Result<> pass_to_supplier(Tx& tx, const BillingPolicy& policy, const protocol::Invoice& invoice,
                          const LeaseId& id, const EventId& event, Money amount) {
  const auto lease = TRY(leases::find(tx, id));
  if (std::ranges::count(invoice.lines, id, &protocol::InvoiceLine::lease) == 0 ||
      !lease->terms.supply || lease->is_at_a_source())
    return invalid("at_expense_of: the invoice has no such lease on a supplier's node");
  const Money earned = Money::of(
      TRY(tx.value<int64_t>("SELECT COALESCE(SUM(micros), 0) FROM earnings WHERE lease = ?", id)),
      6);
  if (amount > earned.rounded(policy.currency_decimals))
    return fail(ErrorKind::conflict, "over_credited",
                "amount: the supplier has earned only {} from that lease; credit the rest apart",
                describe(policy, earned));
  return ledger::post(tx, {TRY(metering::record_sale(tx, invoice.org,
                                                     {.id = event,
                                                      .kind = protocol::EarningKind::credit_note,
                                                      .lease = id,
                                                      .gpu_eighths = lease->eighths.count,
                                                      .from = tx.now(),
                                                      .to = tx.now(),
                                                      .gross = -amount}))});
}

}  // namespace

Result<CreditNote> issue_credit_note(Tx& tx, const BillingPolicy& policy,
                                     const StoredInvoice& stored,
                                     const protocol::NewCreditNote& request) {
  TRY(about("reason", check_label(request.reason)));
  TRY(identity::lock(tx, stored.org));
  const protocol::Invoice invoice = TRY(stored.read());
  const std::vector<CreditNote> earlier = TRY(credit_notes_on(tx, invoice.id));
  Money credited;
  for (const CreditNote& note : earlier) credited += note.subtotal;
  const Money left = invoice.subtotal - credited, amount = request.amount.value_or(left);
  if (left <= Money() || amount > left) {
    return fail(ErrorKind::conflict, "over_credited",
                "amount: invoice {} has {} left to credit, before tax", invoice.number,
                describe(policy, left));
  }
  TRY(about("amount", check_payable(policy, amount)));

  CreditNote note{tx.new_id<CreditNoteId>(),
                  TRY(next_number(tx, "credit_note")),
                  invoice.org,
                  invoice.id,
                  invoice.number,
                  invoice.customer,
                  tx.now(),
                  request.reason,
                  invoice.currency,
                  amount,
                  invoice.taxes,
                  amount};
  // The tax on all that is credited so far, less what earlier notes gave back. So parts add up
  // to the invoice's own tax, however each was rounded.
  levy(note.taxes, credited + amount, invoice.currency_decimals);
  for (size_t index = 0; index < note.taxes.size(); ++index) {
    for (const CreditNote& before : earlier) note.taxes[index].amount -= before.taxes[index].amount;
    note.total += note.taxes[index].amount;
  }
  TRY(tx.insert(note));
  const EventId event = TRY(events::append(
      tx, note.org, protocol::CreditNoteIssued{note.id, invoice.id, note.subtotal, note.total}));
  if (request.at_expense_of)
    TRY(pass_to_supplier(tx, policy, invoice, *request.at_expense_of, event, amount));
  using enum ledger::Account;
  TRY(ledger::post(
      tx, {{note.id.text(), note.org, ledger::Cause::credit_note, revenue, wallet, note.subtotal},
           {note.id.text() + "/tax", note.org, ledger::Cause::credit_note, tax, wallet,
            note.total - note.subtotal}}));
  if (const auto dispute = TRY(dispute_of(tx, invoice.id)); dispute && !dispute->closed_at)
    TRY(close_dispute(tx, stored));
  TRY(review_arrears(tx, policy, note.org));
  TRY(notifications::tell_tenant(
      tx, {protocol::NoticeType::credit_note_issued, note.org, std::nullopt, note.id.text(),
           fmt::format("Credit note {} on invoice {}", note.number, invoice.number),
           fmt::format("{} has gone back to your account.\n\n{}", describe(policy, note.total),
                       note.reason),
           "/invoices/" + invoice.id.text()}));
  return note;
}

Result<CreditNote> credit_note(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<CreditNote>("WHERE id = ?", id));
  if (!found || (org && found->org != *org))
    return not_found("there is no credit note \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<CreditNote>> credit_notes(Tx& tx, const std::optional<OrgId>& org,
                                               const store::PageRequest& page) {
  return store::page<CreditNote>(tx, page, store::Where().given("org = ?", org));
}

Result<std::vector<CreditNote>> credit_notes_on(Tx& tx, const InvoiceId& invoice) {
  return tx.all<CreditNote>("WHERE invoice = ? ORDER BY number", invoice);
}

}  // namespace sublet::control::billing
