// Suppliers, their nodes and the terms that they list them on, on the wire.
#pragma once

#include "protocol/envelope.hpp"
#include "protocol/faults.hpp"
#include "protocol/market.hpp"

namespace sublet::protocol {

struct MarketTerms {
  Percent take_rate;
  Duration hold{};
  Money minimum_payout;
  Duration least_notice{};
  Percent bid_step;
  std::optional<ServiceLevel> service_level;
  bool relays = false;
  static constexpr Note kNotes[] = {
      {"take_rate", "The operator's part of each charge, unless a supplier has a rate of its own."},
      {"hold", "How long an earning waits before it can be paid out."},
      {"service_level", "What a supplier's outages earn its buyers, out of its earnings."},
      {"relays", "Whether a node behind NAT can be sold."}};
};
SUBLET_RECORD(MarketTerms, take_rate, hold, minimum_payout, least_notice, bid_step, service_level,
              relays)

SUBLET_ENUM(SupplierState, pending, approved, suspended)

struct Payee {
  bool operator==(const Payee&) const = default;
  std::string name;
  std::string account;
  std::optional<std::string> bank_code;
  static constexpr Note kNotes[] = {{"account", "An IBAN, or an account number with `bank_code`."},
                                    {"bank_code", "A BIC, a routing number or a sort code."}};
};
SUBLET_RECORD(Payee, name, account, bank_code)

struct SupplierApplication {
  std::string name;
  Payee payee;
  static constexpr Note kNotes[] = {
      {"name", "As buyers see it. It cannot be changed after approval."}};
};
SUBLET_RECORD(SupplierApplication, name, payee)

struct Supplier {
  OrgId org;
  std::string name;
  SupplierState state{};
  std::optional<std::string> reason;
  Percent take_rate;
  Payee payee;
  Time created_at;
  int64_t nodes = 0;
  Money held;
  Money payable;
  Money paid;
  static constexpr Note kNotes[] = {
      {"reason", "Why it is suspended."},
      {"held", "Earnings that are still in the hold period."},
      {"payable", "What a payout run would pay now, if that reaches the minimum."}};
};
SUBLET_RECORD(Supplier, org, name, state, reason, take_rate, payee, created_at, nodes, held,
              payable, paid)

struct SupplierChange {
  std::optional<SupplierState> state;
  std::optional<std::string> reason;
  std::optional<Percent> take_rate;
  static constexpr Note kNotes[] = {
      {"state", "`suspended` needs a `reason`. It withdraws the listings and holds back payouts."},
      {"take_rate", "For leases that are ordered from now on."}};
};
SUBLET_RECORD(SupplierChange, state, reason, take_rate)

// Lists what suppliers have. Staff see everybody's unless they name one.
struct SupplierQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> org;
  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(SupplierQuery, after, limit, newest_first, org)

struct SupplierFilter {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> org;
  std::optional<SupplierState> state;
  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, {"org", "An id or a name."}};
};
SUBLET_RECORD(SupplierFilter, after, limit, newest_first, org, state)

struct NewSuppliedNode {
  std::string name;
  std::string region;
  bool behind_nat = false;
  HostFigures claimed;
  static constexpr Note kNotes[] = {
      {"behind_nat", "Buyers then reach it through the operator's relay."},
      {"claimed", "`gpu_model` and `gpus` are needed, and verification holds the node to them."}};
};
SUBLET_RECORD(NewSuppliedNode, name, region, behind_nat, claimed)

SUBLET_ENUM(VerificationState, waiting, running, passed, failed)

struct NodeVerification {
  VerificationState state{};
  std::string detail;
  std::optional<Time> at;
  std::optional<HostFigures> measured;
};
SUBLET_RECORD(NodeVerification, state, detail, at, measured)

struct ListingTerms {
  std::optional<Money> price_per_gpu_hour;
  std::optional<Money> floor;
  std::optional<Isolation> isolation;
  std::optional<Time> available_from;
  std::optional<Time> available_until;
  std::optional<Duration> notice;
  static constexpr Note kNotes[] = {
      {"price_per_gpu_hour", "For leases on demand. Give this, `floor` or both."},
      {"floor", "The least bid for an interruptible lease."},
      {"isolation", "`dedicated` unless given."},
      {"available_until", "Leases are stopped then."},
      {"notice",
       "The least warning that leases get of a withdrawal. The operator's least unless given."}};
};
SUBLET_RECORD(ListingTerms, price_per_gpu_hour, floor, isolation, available_from, available_until,
              notice)

struct Reliability {
  Percent score;
  Percent uptime;
  Percent starts;
  Percent hardware;
  Percent latency;
  std::optional<int64_t> latency_ms;
  static constexpr Note kNotes[] = {
      {"score", "The product of the next four, over the last 30 days."}};
};
SUBLET_RECORD(Reliability, score, uptime, starts, hardware, latency, latency_ms)

struct SuppliedNode {
  ListingId id;
  std::string name;
  OrgId org;
  std::string supplier;
  NodeId node;
  std::string region;
  bool behind_nat = false;
  bool has_joined = false;
  bool online = false;
  bool simulated = false;
  double leased = 0;
  HostFigures claimed;
  NodeVerification verification;
  std::optional<ListingTerms> listing;
  std::optional<Time> leases_end_at;
  std::vector<std::string> off_sale_reasons;
  Reliability reliability;
  std::optional<std::string> join_command;
  std::optional<std::string> join_token;
  static constexpr Note kNotes[] = {
      {"id", "Also the `offer` that buyers order."},
      {"leased", "In GPUs."},
      {"listing", "Null unless it is listed."},
      {"leases_end_at",
       "When any leases on it are stopped, after a withdrawal or at the window's end."},
      {"off_sale_reasons", "Empty while it is on sale."},
      {"join_command",
       "To run on the node within a day. It, and the `join_token` in it, are shown only when they "
       "are made."}};
};
SUBLET_RECORD(SuppliedNode, id, name, org, supplier, node, region, behind_nat, has_joined, online,
              simulated, leased, claimed, verification, listing, leases_end_at, off_sale_reasons,
              reliability, join_command, join_token)

struct PriceGuide {
  std::string gpu_model;
  GpuTier tier{};
  int64_t listings = 0;
  std::optional<Money> low;
  std::optional<Money> median;
  std::optional<Money> high;
  std::optional<Money> paid;
  std::optional<Percent> utilisation;
  Money suggested_price;
  Money suggested_floor;
  static constexpr Note kNotes[] = {
      {"low", "The 10th percentile of the posted prices that have room, as `high` is the 90th."},
      {"paid",
       "The average for a GPU-hour, over this week and the four before, as is `utilisation`."}};
};
SUBLET_RECORD(PriceGuide, gpu_model, tier, listings, low, median, high, paid, utilisation,
              suggested_price, suggested_floor)

}  // namespace sublet::protocol
