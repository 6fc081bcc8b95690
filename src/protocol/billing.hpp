// Balances, credit, budgets and usage on the wire.
#pragma once

#include "base/calendar.hpp"
#include "protocol/envelope.hpp"
#include "protocol/pricing.hpp"

namespace sublet::protocol {

struct Balance {
  Money available;
  Money spend_per_hour;
  std::string currency;
  Money wallet;
  Money unbilled;
  Money held;
  Money promotional;
  Money tax;
  Money credit_limit;
  bool overdue = false;
  std::optional<int64_t> seconds_left;
  bool low = false;
  Duration data_kept_for{};

  static constexpr Note kNotes[] = {
      {"available", "wallet + promotional - unbilled - held - tax. It is not rounded."},
      {"spend_per_hour", "The price of the on-demand leases that are starting or running."},
      {"wallet", "Payments, credit and credit notes, less invoices."},
      {"unbilled", "Charges that are not yet on an invoice."},
      {"held", "Set aside for the rest of fixed terms."},
      {"promotional", "Promotional credit that has not expired or been put on an invoice."},
      {"tax", "Expected on `unbilled` and `held`."},
      {"credit_limit", "How far `available` may go below zero. Zero when prepaid or `overdue`."},
      {"overdue", "Whether the credit limit is withdrawn until an invoice is paid."},
      {"seconds_left", "Until on-demand leases stop, at this rate. Null if none is running."},
      {"low", "Whether that is less than the account's `warn_before`."},
      {"data_kept_for", "How long a stopped lease's disk is kept."}};
};
SUBLET_RECORD(Balance, available, spend_per_hour, currency, wallet, unbilled, held, promotional,
              tax, credit_limit, overdue, seconds_left, low, data_kept_for)

struct NewCredit {
  Money amount;
  std::optional<std::string> note;
  std::optional<Time> expires_at;

  static constexpr Note kNotes[] = {
      {"amount", "A negative amount takes credit away."},
      {"note", "The customer can read it."},
      {"expires_at",
       "Makes it promotional: spent first, taken off invoices, and lost at this time."}};
};
SUBLET_RECORD(NewCredit, amount, note, expires_at)

struct Credit {
  EventId event;
  Money amount;
  Money available;
  std::string currency;
};
SUBLET_RECORD(Credit, event, amount, available, currency)

struct Promotion {
  EventId id;
  OrgId org;
  Money amount;
  Money remaining;
  std::optional<std::string> note;
  Time expires_at;
  bool spent = false;

  static constexpr Note kNotes[] = {{"remaining", "What no invoice has taken, and has not lapsed."},
                                    {"spent", "Whether it is used up or has expired."}};
};
SUBLET_RECORD(Promotion, id, org, amount, remaining, note, expires_at, spent)

struct NewBudget {
  std::optional<Money> amount;
  bool warn_only = false;

  static constexpr Note kNotes[] = {
      {"amount", "For each UTC month, before tax. Null goes back to the account's default."},
      {"warn_only", "Sends the warnings, but stops and refuses nothing."}};
};
SUBLET_RECORD(NewBudget, amount, warn_only)

struct Budget {
  ProjectId project;
  std::string name;
  std::optional<Money> amount;
  bool warn_only = false;
  bool is_default = false;
  Month month;
  Money spent;
};
SUBLET_RECORD(Budget, project, name, amount, warn_only, is_default, month, spent)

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

  static constexpr Note kNotes[] = {{"amount", "All its charges, and not only its GPUs'."}};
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

struct UsageLine {
  Item item{};
  std::string description;
  std::optional<LeaseId> lease;
  ProjectId project;
  Month month;
  Decimal units;
  std::string unit;
  Money unit_price;
  Money amount;

  static constexpr Note kNotes[] = {{"units", "Those that are charged for."},
                                    {"amount", "Rounded as on an invoice."}};
};
SUBLET_RECORD(UsageLine, item, description, lease, project, month, units, unit, unit_price, amount)

struct Usage {
  Time from;
  Time to;
  std::vector<LeaseUsage> leases;
  std::vector<ProjectUsage> projects;
  std::vector<DayUsage> days;
  Money amount;
  std::string currency;
  std::vector<UsageLine> lines;
  Money subtotal;

  static constexpr Note kNotes[] = {
      {"days", "The UTC days that have any usage."},
      {"amount", "Not rounded."},
      {"lines", "The same charges, as an invoice for this period would list them."},
      {"subtotal", "The sum of `lines`: before promotional credit and tax."}};
};
SUBLET_RECORD(Usage, from, to, leases, projects, days, amount, currency, lines, subtotal)

// Something that was measured outside Sublet.
struct Measurement {
  std::string id;
  std::string org;
  Item meter{};
  int64_t quantity = 0;
  Time from;
  Time to;
  std::optional<LeaseId> lease;
  std::optional<std::string> offer;
  std::optional<std::string> project;

  static constexpr Note kNotes[] = {
      {"id", "Up to 100 bytes. An organisation is charged once for an id, whatever comes with it."},
      {"org", "An id or a name."},
      {"quantity",
       "Bytes sent, for `egress`. For the others, what was held throughout: bytes, addresses, or "
       "thousandths of a vCPU."},
      {"to", "Not included. It is in the past, and in the UTC month of `from`."},
      {"lease", "Supplies the price and the project. Give this or `offer`."}};
};
SUBLET_RECORD(Measurement, id, org, meter, quantity, from, to, lease, offer, project)

struct Measurements {
  std::vector<Measurement> events;

  static constexpr Note kNotes[] = {{"events", "Up to 1000. All are taken, or none."}};
};
SUBLET_RECORD(Measurements, events)

struct MeasurementReceipt {
  int64_t recorded = 0;
  int64_t repeated = 0;
};
SUBLET_RECORD(MeasurementReceipt, recorded, repeated)

}  // namespace sublet::protocol
