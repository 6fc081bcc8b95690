// Credit, usage, billing events and invoices on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"
#include "protocol/envelope.hpp"

namespace sublet::protocol {

struct Balance {
  Money available;
  Money spend_per_hour;
  std::string currency;

  static constexpr Note kNotes[] = {
      {"available", "Credit less all usage so far, invoiced or not. It is not rounded."},
      {"spend_per_hour", "The price of the leases that are starting or running."}};
};
SUBLET_RECORD(Balance, available, spend_per_hour, currency)

struct NewCredit {
  Money amount;
  std::optional<std::string> note;

  static constexpr Note kNotes[] = {{"amount", "A negative amount takes credit away."},
                                    {"note", "The customer can read it."}};
};
SUBLET_RECORD(NewCredit, amount, note)

struct Credit {
  EventId event;
  Money amount;
  Money available;
  std::string currency;
};
SUBLET_RECORD(Credit, event, amount, available, currency)

struct UsageQuery {
  std::optional<Time> from;
  std::optional<Time> to;

  static constexpr Note kNotes[] = {{"from", "The start of this UTC month unless given."},
                                    {"to", "Not included. Now unless given."}};
};
SUBLET_RECORD(UsageQuery, from, to)

struct LeaseUsage {
  LeaseId lease;
  std::string name;
  ProjectId project;
  std::string offer;
  Eighths gpu_count;
  int64_t seconds = 0;
  Money amount;
};
SUBLET_RECORD(LeaseUsage, lease, name, project, offer, gpu_count, seconds, amount)

struct ProjectUsage {
  ProjectId project;
  std::string name;
  Money amount;
};
SUBLET_RECORD(ProjectUsage, project, name, amount)

struct DayUsage {
  Time day;
  Money amount;
  std::vector<ProjectUsage> projects;
};
SUBLET_RECORD(DayUsage, day, amount, projects)

struct Usage {
  Time from;
  Time to;
  std::vector<LeaseUsage> leases;
  std::vector<ProjectUsage> projects;
  std::vector<DayUsage> days;
  Money amount;
  std::string currency;

  static constexpr Note kNotes[] = {{"days", "The UTC days that have any usage."}};
};
SUBLET_RECORD(Usage, from, to, leases, projects, days, amount, currency)

constexpr int kEventFormat = 1;

// An immutable fact. Its hash is the SHA-256 of its canonical JSON.
struct Event {
  int format = kEventFormat;
  EventId id;
  OrgId org;
  int64_t sequence = 0;
  std::string previous;
  Time at;
  std::string type;
  RawJson data;
};
SUBLET_RECORD(Event, format, id, org, sequence, previous, at, type, data)

struct CreditPosted {
  static constexpr std::string_view kType = "credit.posted";
  Money amount;
  std::optional<std::string> note;
};
SUBLET_RECORD(CreditPosted, amount, note)

struct MeterOpened {
  static constexpr std::string_view kType = "meter.opened";
  LeaseId lease;
  Time from;
  std::vector<std::string> gpus;
  bool by_the_minute = false;
};
SUBLET_RECORD(MeterOpened, lease, from, gpus, by_the_minute)

struct MeterClosed {
  static constexpr std::string_view kType = "meter.closed";
  LeaseId lease;
  Time to;
};
SUBLET_RECORD(MeterClosed, lease, to)

struct UsageRecorded {
  static constexpr std::string_view kType = "usage.recorded";
  LeaseId lease;
  std::string lease_name;
  ProjectId project;
  std::string offer;
  int64_t gpu_eighths = 0;
  Money price_per_gpu_hour;
  Time from;
  Time to;
  int64_t seconds = 0;
  Money amount;
  // Set when `seconds` only round a run of this many up to a whole minute. `to` is then `from`.
  std::optional<int64_t> rounds_up;
};
SUBLET_RECORD(UsageRecorded, lease, lease_name, project, offer, gpu_eighths, price_per_gpu_hour,
              from, to, seconds, amount, rounds_up)

struct InvoiceLine {
  LeaseId lease;
  std::string lease_name;
  ProjectId project;
  std::string offer;
  int64_t gpu_eighths = 0;
  Money price_per_gpu_hour;
  Time from;
  Time to;
  int64_t seconds = 0;
  Money amount;
  std::vector<EventId> event_ids;

  static constexpr Note kNotes[] = {
      {"amount", "price_per_gpu_hour × gpu_eighths / 8 × seconds / 3600, rounded half to even."}};
};
SUBLET_RECORD(InvoiceLine, lease, lease_name, project, offer, gpu_eighths, price_per_gpu_hour, from,
              to, seconds, amount, event_ids)

struct ChainRange {
  int64_t first_sequence = 0;
  int64_t last_sequence = 0;
  std::string previous_head;
  std::string head;

  static constexpr Note kNotes[] = {{"previous_head", "The `head` of the invoice before."},
                                    {"head", "The hash of the last event covered."}};
};
SUBLET_RECORD(ChainRange, first_sequence, last_sequence, previous_head, head)

struct Invoice {
  InvoiceId id;
  int64_t number = 0;
  OrgId org;
  std::string customer;
  std::string issuer;
  Time issued_at;
  std::string currency;
  int currency_decimals = 2;
  std::vector<InvoiceLine> lines;
  Money total;
  ChainRange chain;
  std::optional<InvoiceId> previous_invoice;
  std::string public_key;
  std::optional<std::string> terms;
};
SUBLET_RECORD(Invoice, id, number, org, customer, issuer, issued_at, currency, currency_decimals,
              lines, total, chain, previous_invoice, public_key, terms)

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
      {"events", "Every event in the invoice's range of the chain, in order."}};
};
SUBLET_RECORD(InvoiceEvidence, format, invoice, signature, events)

struct SigningKey {
  std::string algorithm = "ed25519";
  std::string public_key;
};
SUBLET_RECORD(SigningKey, algorithm, public_key)

}  // namespace sublet::protocol
