// Invoices, credit notes and the monthly close on the wire.
#pragma once

#include "base/calendar.hpp"
#include "protocol/billing_events.hpp"
#include "protocol/envelope.hpp"

namespace sublet::protocol {

struct InvoiceLine {
  Item item{};
  std::string description;
  std::optional<LeaseId> lease;
  std::optional<std::string> lease_name;
  std::optional<ProjectId> project;
  std::optional<std::string> offer;
  std::optional<Term> term;
  std::optional<int64_t> gpu_eighths;
  std::optional<Money> price_per_gpu_hour;
  std::optional<int64_t> seconds;
  Time from;
  Time to;
  int64_t quantity = 0;
  int64_t included = 0;
  Decimal units;
  std::string unit;
  Money unit_price;
  Money list_price;
  Money amount;
  std::vector<EventId> event_ids;

  static constexpr Note kNotes[] = {
      {"gpu_eighths", "For a `gpu` line, as are `term`, `price_per_gpu_hour` and `seconds`."},
      {"quantity", "In the item's base unit, as is `included`, the part that is free."},
      {"units", "The quantity that is charged for, in `unit`, to 6 places."},
      {"list_price", "The unit price before the customer's discount."},
      {"amount", "The unit price times the exact quantity, rounded half to even."}};
};
SUBLET_RECORD(InvoiceLine, item, description, lease, lease_name, project, offer, term, gpu_eighths,
              price_per_gpu_hour, seconds, from, to, quantity, included, units, unit, unit_price,
              list_price, amount, event_ids)

struct EventMark {
  bool operator==(const EventMark&) const = default;

  EventId id;
  std::string hash;
};
SUBLET_RECORD(EventMark, id, hash)

struct ChainRange {
  int64_t first_sequence = 0;
  int64_t last_sequence = 0;
  std::string previous_head;
  std::string head;
  std::vector<EventMark> brought_forward;
  std::vector<EventMark> carried_forward;

  static constexpr Note kNotes[] = {
      {"previous_head", "The `head` of the invoice before."},
      {"head", "The hash of the last event covered."},
      {"brought_forward", "What the invoice before carried forward."},
      {"carried_forward", "Charges of later months than `period`, left for the next invoice."}};
};
SUBLET_RECORD(ChainRange, first_sequence, last_sequence, previous_head, head, brought_forward,
              carried_forward)

struct Invoice {
  InvoiceId id;
  int64_t number = 0;
  OrgId org;
  std::string customer;
  std::string issuer;
  LegalDetails buyer;
  LegalDetails seller;
  std::optional<Month> period;
  Time issued_at;
  Time due_at;
  std::string currency;
  int currency_decimals = 2;
  std::vector<InvoiceLine> lines;
  Money subtotal;
  std::vector<Tax> taxes;
  std::optional<std::string> tax_exemption;
  Money total;
  Money paid_from_credit;
  std::optional<std::string> bank_details;
  ChainRange chain;
  std::optional<InvoiceId> previous_invoice;
  std::string public_key;
  std::optional<std::string> terms;

  static constexpr Note kNotes[] = {
      {"period", "The month that was closed. Null for an invoice that staff issued by hand."},
      {"subtotal", "The sum of the lines."},
      {"total", "With tax."},
      {"paid_from_credit", "The part of the total that the wallet covered when it was issued."}};
};
SUBLET_RECORD(Invoice, id, number, org, customer, issuer, buyer, seller, period, issued_at, due_at,
              currency, currency_decimals, lines, subtotal, taxes, tax_exemption, total,
              paid_from_credit, bank_details, chain, previous_invoice, public_key, terms)

struct InvoiceListQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> org;

  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(InvoiceListQuery, after, limit, newest_first, org)

struct NewInvoice {
  std::string org;

  static constexpr Note kNotes[] = {{"org", "An id or a name."}};
};
SUBLET_RECORD(NewInvoice, org)

constexpr int kEvidenceFormat = 1;

struct InvoiceEvidence {
  int format = kEvidenceFormat;
  RawJson invoice;
  std::string signature;
  std::vector<RawJson> events;

  static constexpr Note kNotes[] = {
      {"invoice", "An Invoice."},
      {"signature", "Ed25519, in base64, over `sublet-invoice-1:` and the canonical invoice."},
      {"events", "Those brought forward, and then every event in the invoice's range, in order."}};
};
SUBLET_RECORD(InvoiceEvidence, format, invoice, signature, events)

struct SigningKey {
  std::string algorithm = "ed25519";
  std::string public_key;
};
SUBLET_RECORD(SigningKey, algorithm, public_key)

struct NewCreditNote {
  std::string reason;
  std::optional<Money> amount;
  std::optional<LeaseId> at_expense_of;
  static constexpr Note kNotes[] = {
      {"at_expense_of",
       "A lease on the invoice, whose supplier then bears it in place of the operator."},
      {"amount", "Before tax, which is added. All that is not yet credited, unless given."}};
};
SUBLET_RECORD(NewCreditNote, reason, amount, at_expense_of)

// Its amounts are positive, and go back to the customer's wallet.
struct CreditNote {
  CreditNoteId id;
  int64_t number = 0;
  OrgId org;
  InvoiceId invoice;
  int64_t invoice_number = 0;
  std::string customer;
  Time issued_at;
  std::string reason;
  std::string currency;
  Money subtotal;
  std::vector<Tax> taxes;
  Money total;
};
SUBLET_RECORD(CreditNote, id, number, org, invoice, invoice_number, customer, issued_at, reason,
              currency, subtotal, taxes, total)

inline std::string number_of(const CreditNote& note) { return fmt::format("CN-{}", note.number); }

struct NewDispute {
  std::string reason;
};
SUBLET_RECORD(NewDispute, reason)

struct Dispute {
  InvoiceId invoice;
  TicketId ticket;
  Time opened_at;
  std::optional<Time> closed_at;
  Money withheld;  // What was due when it was opened.
};
SUBLET_RECORD(Dispute, invoice, ticket, opened_at, closed_at, withheld)

SUBLET_ENUM(InvoiceState, paid, open, overdue, disputed)

// What has happened to an invoice since it was issued.
struct Settlement {
  InvoiceId invoice;
  int64_t number = 0;
  OrgId org;
  std::string customer;
  InvoiceState state{};
  Time due_at;
  Money total;
  Money amount_due;
  std::vector<CreditNote> credit_notes;
  std::optional<Dispute> dispute;

  static constexpr Note kNotes[] = {
      {"amount_due", "A credit note pays its own invoice. Other money pays the oldest first."}};
};
SUBLET_RECORD(Settlement, invoice, number, org, customer, state, due_at, total, amount_due,
              credit_notes, dispute)

struct NewClose {
  std::optional<Month> period;

  static constexpr Note kNotes[] = {{"period", "Such as `2026-01`. Last month unless given."}};
};
SUBLET_RECORD(NewClose, period)

struct Close {
  Month period;
  Time closed_at;
  int64_t invoices = 0;
  Money total;
};
SUBLET_RECORD(Close, period, closed_at, invoices, total)

struct ExportQuery {
  std::optional<Time> from;
  std::optional<Time> to;
  std::optional<std::string> org;

  static constexpr Note kNotes[] = {{"from", "The start of this UTC month unless given."},
                                    {"to", "Not included. There is no end unless given."},
                                    {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(ExportQuery, from, to, org)

}  // namespace sublet::protocol
