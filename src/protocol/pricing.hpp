// Prices and terms on the wire.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Term, on_demand, days_3, days_7, days_30, monthly, reserved, interruptible)

// Whether it has a length of its own. `reserved` is for a period that the order gives.
constexpr bool is_fixed(Term term) { return term > Term::on_demand && term < Term::reserved; }
// What a charge is for. Those from `storage` to `ram` are the meters that an offer can price.
SUBLET_ENUM(Item, gpu, storage, egress, address, vcpu, ram, input_tokens, cached_tokens,
            output_tokens, fee, promotion, service_credit)

constexpr bool is_meter(Item item) { return item > Item::gpu && item <= Item::ram; }
constexpr bool is_tokens(Item item) { return item > Item::ram && item < Item::fee; }

// "3 days"
std::string_view describe(Term term);
// As people write one: "days_3", "3d", "3 Days", "on demand" or "month".
Result<Term> parse_term(std::string_view text);

struct TermPrice {
  bool operator==(const TermPrice&) const = default;

  Term term{};
  Money price_per_gpu_hour;
};
SUBLET_RECORD(TermPrice, term, price_per_gpu_hour)

struct MeterPrice {
  bool operator==(const MeterPrice&) const = default;

  Item meter{};
  Money price;
  std::string unit;
  std::optional<int64_t> included;

  static constexpr Note kNotes[] = {
      {"meter", "`storage`, `egress`, `address`, `vcpu` or `ram`."},
      {"unit", "In that order: `GiB-month`, `GB`, `address-hour`, `vCPU-hour` or `GiB-hour`."},
      {"included", "Units that are free to each customer in each calendar month."}};
};
SUBLET_RECORD(MeterPrice, meter, price, unit, included)

struct Fee {
  bool operator==(const Fee&) const = default;

  std::string description;
  Money amount;
};
SUBLET_RECORD(Fee, description, amount)

struct Pilot {
  Time ends_at;
  Money spend_cap;

  static constexpr Note kNotes[] = {{"spend_cap", "At this, or at `ends_at`, its leases stop."}};
};
SUBLET_RECORD(Pilot, ends_at, spend_cap)

struct ServiceLevel {
  Percent objective;
  Percent credit;
  Percent cap;

  static constexpr Note kNotes[] = {
      {"objective", "The part of each calendar month in which a lease is to have no outage."},
      {"credit", "Of the lease's GPU price, for each second of outage beyond that. Up to 10000."},
      {"cap", "A lease's credits come to at most this part of what its GPU time has cost."}};
};
SUBLET_RECORD(ServiceLevel, objective, credit, cap)

struct Prices {
  bool operator==(const Prices&) const = default;

  Money price_per_gpu_hour;
  std::vector<TermPrice> terms;
  std::vector<MeterPrice> meters;
  std::optional<Fee> setup_fee;
};
SUBLET_RECORD(Prices, price_per_gpu_hour, terms, meters, setup_fee)

struct PriceVersion {
  int64_t version = 0;
  std::string offer;
  Time effective_at;
  Prices prices;

  static constexpr Note kNotes[] = {
      {"version", "The highest whose `effective_at` has come is in force."}};
};
SUBLET_RECORD(PriceVersion, version, offer, effective_at, prices)

// One purchase of a fixed term.
struct RentalPeriod {
  Term term{};
  Time from;
  Time to;
  Money price_per_gpu_hour;
  Money list_price;
  int64_t price_version = 0;
};
SUBLET_RECORD(RentalPeriod, term, from, to, price_per_gpu_hour, list_price, price_version)

struct Rental {
  std::vector<RentalPeriod> periods;
  std::optional<Time> ends_at;
  bool ended = false;
  bool auto_renew = false;
  Money held;
  Money early_end_fee;
  std::vector<TermPrice> extensions;

  static constexpr Note kNotes[] = {
      {"ends_at", "Null until hand-over, when the term starts."},
      {"held", "The credit set aside for the rest of the term."},
      {"early_end_fee", "What terminating it now would cost."},
      {"extensions", "The terms that it can be extended by, at today's prices."}};
};
SUBLET_RECORD(Rental, periods, ends_at, ended, auto_renew, held, early_end_fee, extensions)

struct Extension {
  std::optional<Term> term;

  static constexpr Note kNotes[] = {{"term", "The same as the last unless given."}};
};
SUBLET_RECORD(Extension, term)

struct Renewal {
  bool auto_renew = false;
};
SUBLET_RECORD(Renewal, auto_renew)

}  // namespace sublet::protocol
