// The events of an organisation's chain. docs/evidence.md gives their format.
#pragma once

#include "protocol/contracts.hpp"
#include "protocol/pricing.hpp"

namespace sublet::protocol {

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

// Negative for a refund or a chargeback.
struct PaymentPosted {
  static constexpr std::string_view kType = "payment.posted";
  PaymentId payment;
  Money amount;
};
SUBLET_RECORD(PaymentPosted, payment, amount)

struct PromotionGranted {
  static constexpr std::string_view kType = "promotion.granted";
  Money amount;
  std::optional<std::string> note;
  Time expires_at;
};
SUBLET_RECORD(PromotionGranted, amount, note, expires_at)

struct PromotionApplied {
  static constexpr std::string_view kType = "promotion.applied";
  EventId promotion;
  Money amount;
  Time from;  // The latest charge that it pays for began here.
};
SUBLET_RECORD(PromotionApplied, promotion, amount, from)

struct PromotionExpired {
  static constexpr std::string_view kType = "promotion.expired";
  EventId promotion;
  Money amount;
};
SUBLET_RECORD(PromotionExpired, promotion, amount)

struct CreditNoteIssued {
  static constexpr std::string_view kType = "credit_note.issued";
  CreditNoteId credit_note;
  InvoiceId invoice;
  Money subtotal;
  Money total;
};
SUBLET_RECORD(CreditNoteIssued, credit_note, invoice, subtotal, total)

struct MeterOpened {
  static constexpr std::string_view kType = "meter.opened";
  LeaseId lease;
  Time from;
  std::vector<std::string> gpus;
  bool by_the_minute = false;
  bool standby = false;  // The lease is stopped, and its term keeps its GPUs for it.
};
SUBLET_RECORD(MeterOpened, lease, from, gpus, by_the_minute, standby)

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
  std::optional<Money> list_price;
  std::optional<Term> term;
};
SUBLET_RECORD(UsageRecorded, lease, lease_name, project, offer, gpu_eighths, price_per_gpu_hour,
              from, to, seconds, amount, rounds_up, list_price, term)

struct QuantityRecorded {
  static constexpr std::string_view kType = "quantity.recorded";
  Item meter{};
  std::optional<std::string> source;  // An outside measurement's id, or whose tokens they were.
  std::optional<LeaseId> lease;
  std::optional<std::string> lease_name;
  ProjectId project;
  std::string offer;
  Time from;
  Time to;
  int64_t quantity = 0;  // In the meter's base unit.
  int64_t included = 0;  // The part that is free.
  Money unit_price;
  Money list_price;
  Money amount;
};
SUBLET_RECORD(QuantityRecorded, meter, source, lease, lease_name, project, offer, from, to,
              quantity, included, unit_price, list_price, amount)

struct FeeCharged {
  static constexpr std::string_view kType = "fee.charged";
  std::string description;
  std::optional<LeaseId> lease;
  std::optional<std::string> lease_name;
  ProjectId project;
  std::optional<std::string> offer;
  Time from;
  Money amount;
};
SUBLET_RECORD(FeeCharged, description, lease, lease_name, project, offer, from, amount)

// For the part of one outage that lies in one month. Its amount is taken off the invoice.
struct OutageCredited {
  static constexpr std::string_view kType = "outage.credited";

  OutageId outage;
  LeaseId lease;
  std::string lease_name;
  ProjectId project;
  std::string offer;
  int64_t gpu_eighths = 0;
  Money price_per_gpu_hour;
  ServiceLevel service_level;
  Time from;
  Time to;
  int64_t earlier_seconds = 0;  // Of the lease's outages that counted in that month.
  Money charged;                // For the lease's GPU time so far.
  Money credited;               // For its earlier outages.
  Money amount;
};
SUBLET_RECORD(OutageCredited, outage, lease, lease_name, project, offer, gpu_eighths,
              price_per_gpu_hour, service_level, from, to, earlier_seconds, charged, credited,
              amount)

// Gives back GPU time that had been charged before the fault that spoilt it was known.
struct UsageReversed {
  static constexpr std::string_view kType = "usage.reversed";

  EventId usage;
  LeaseId lease;
  std::string lease_name;
  ProjectId project;
  std::string offer;
  int64_t gpu_eighths = 0;
  Money price_per_gpu_hour;
  Time from;
  Time to;
  Money amount;
};
SUBLET_RECORD(UsageReversed, usage, lease, lease_name, project, offer, gpu_eighths,
              price_per_gpu_hour, from, to, amount)

}  // namespace sublet::protocol
