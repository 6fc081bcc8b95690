// What suppliers earn and are paid, on the wire. docs/settlement.md gives the format.
#pragma once

#include "protocol/suppliers.hpp"

namespace sublet::protocol {

SUBLET_ENUM(EarningKind, usage, reversal, service_credit, credit_note)

// A supplier's side of one charge. It never changes.
struct Earning {
  EventId id;
  EarningKind kind{};
  LeaseId lease;
  ListingId listing;
  int64_t gpu_eighths = 0;
  Money price_per_gpu_hour;
  Percent take_rate;
  Time from;
  Time to;
  Money gross;
  Money fee;
  Money earned;
  static constexpr Note kNotes[] = {
      {"id", "That of the event in the buyer's chain."},
      {"gross", "What the buyer was charged. It is negative for what was given back."},
      {"fee", "The operator's part. It bears none of a credit that is the supplier's to bear."}};
};
SUBLET_RECORD(Earning, id, kind, lease, listing, gpu_eighths, price_per_gpu_hour, take_rate, from,
              to, gross, fee, earned)

struct PayoutLine {
  bool operator==(const PayoutLine&) const = default;
  ListingId listing;
  EarningKind kind{};
  Percent take_rate;
  Decimal gpu_hours;
  Money gross;
  Money fee;
  Money earned;
};
SUBLET_RECORD(PayoutLine, listing, kind, take_rate, gpu_hours, gross, fee, earned)

// A statement.
struct Payout {
  PayoutId id;
  int64_t number = 0;
  PayoutRunId run;
  OrgId org;
  std::string supplier;
  std::string issuer;
  Payee payee;
  Time issued_at;
  Time earned_until;
  std::string currency;
  int currency_decimals = 2;
  std::vector<PayoutLine> lines;
  std::map<std::string, std::string> node_names;
  Money total;
  int64_t earnings = 0;
  std::optional<PayoutId> previous_payout;
  std::string previous_head;
  std::string head;
  std::string public_key;
  static constexpr Note kNotes[] = {
      {"earned_until", "Later usage was still in its hold period."},
      {"node_names", "By listing."},
      {"earnings", "How many it covers."},
      {"head", "The hash that its earnings lead to from `previous_head`."}};
};
SUBLET_RECORD(Payout, id, number, run, org, supplier, issuer, payee, issued_at, earned_until,
              currency, currency_decimals, lines, node_names, total, earnings, previous_payout,
              previous_head, head, public_key)

constexpr int kPayoutFormat = 1;

struct PayoutEvidence {
  int format = kPayoutFormat;
  RawJson payout;
  std::string signature;
  std::vector<RawJson> earnings;
  static constexpr Note kNotes[] = {
      {"signature", "Ed25519, in base64, over `sublet-payout-1:` and the canonical payout."}};
};
SUBLET_RECORD(PayoutEvidence, format, payout, signature, earnings)

struct PayoutRun {
  PayoutRunId id;
  Time at;
  int64_t payouts = 0;
  Money total;
};
SUBLET_RECORD(PayoutRun, id, at, payouts, total)

}  // namespace sublet::protocol
