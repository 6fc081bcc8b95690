// Where a lease lies, when it can start, and why it cannot, on the wire.
#pragma once

#include "protocol/pricing.hpp"

namespace sublet::protocol {

// Loosest first.
SUBLET_ENUM(Closeness, region, block, switch_, nvlink_domain)

struct Location {
  bool operator==(const Location&) const = default;

  std::string region = "default";
  std::optional<std::string> block;
  std::vector<std::string> switches;
  std::optional<std::string> nvlink_domain;

  static constexpr Note kNotes[] = {
      {"block", "A part of the region's fabric with full bandwidth between its nodes."},
      {"switches", "The path to the node, from the top of the fabric down to its leaf switch."},
      {"nvlink_domain", "Nodes whose GPUs reach each other by NVLink."}};
};
SUBLET_RECORD(Location, region, block, switches, nvlink_domain)

struct Topology {
  Location location;
  std::vector<int> numa_nodes;
  std::vector<std::vector<std::string>> links;

  static constexpr Note kNotes[] = {
      {"numa_nodes", "Of each GPU, in the order that the pod numbers them."},
      {"links", "Between each two of them, in the words of `nvidia-smi topo -m`."}};
};
SUBLET_RECORD(Topology, location, numa_nodes, links)

SUBLET_ENUM(InterruptionCause, reclaimed, maintenance, reboot)

struct Interruption {
  bool operator==(const Interruption&) const = default;

  Time at;
  InterruptionCause cause{};
  std::string detail;

  static constexpr Note kNotes[] = {{"at",
                                     "When it is terminated if it is `reclaimed`, stopped for "
                                     "`maintenance`, or started again by a `reboot`."}};
};
SUBLET_RECORD(Interruption, at, cause, detail)

// In the order in which they are checked. Those up to `topology` are facts of the fleet, which no
// waiting will change.
SUBLET_ENUM(Constraint, model, region, equipment, cuda, size, nodes, topology, off_sale, gpus,
            reservations, headroom, tenancy, maintenance, queue, disk, ports, spread)

constexpr bool is_lasting(Constraint constraint) { return constraint <= Constraint::topology; }

constexpr Note kNodesNote{"nodes", "Up to 256, each with `gpus` whole GPUs. You get all or none."};
constexpr Note kTermNote{
    "term",
    "`on_demand` unless given, or `reserved` with `ends_at`. A fixed term is held from credit."};
constexpr Note kStartsNote{"starts_at",
                           "Reserves whole GPUs from then, up to `ends_at` or for a fixed `term`."};
constexpr Note kEndsNote{"ends_at", "With no `starts_at`, the period begins now."};
constexpr Note kBidNote{"bid",
                        "For an interruptible lease: the price for a GPU-hour, from the floor up. "
                        "It displaces lower ones."};
constexpr Note kWithinNote{"within", "What all its nodes must share; their `region` unless given."};

// The part of an order that decides where it goes and what it costs.
struct Wish {
  std::string offer;
  Eighths gpus;
  std::optional<int> nodes;
  std::optional<Term> term;
  std::optional<Time> starts_at;
  std::optional<Time> ends_at;
  std::optional<std::string> region;
  std::optional<Closeness> within;
  std::optional<Version> min_cuda;
  bool auto_renew = false;
  std::optional<Money> bid;

  static constexpr Note kNotes[] = {kNodesNote, kTermNote,   kStartsNote,
                                    kEndsNote,  kWithinNote, kBidNote};
};
SUBLET_RECORD(Wish, offer, gpus, nodes, term, starts_at, ends_at, region, within, min_cuda,
              auto_renew, bid)

struct Alternative {
  std::string summary;
  Wish order;

  static constexpr Note kNotes[] = {{"order", "These fields of an order would find room now."}};
};
SUBLET_RECORD(Alternative, summary, order)

struct Shortage {
  Constraint constraint{};
  std::string detail;
  bool can_wait = false;
  std::vector<Alternative> alternatives;

  static constexpr Note kNotes[] = {
      {"constraint", "What stopped the nodes that came closest."},
      {"can_wait", "Whether the order would be queued if it had `wait`."}};
};
SUBLET_RECORD(Shortage, constraint, detail, can_wait, alternatives)

struct Quote {
  std::optional<Shortage> shortage;
  std::optional<Time> earliest_start;
  std::optional<Time> ends_at;
  Term term{};
  Money price_per_gpu_hour;
  Money price_per_hour;
  std::optional<Money> total;
  std::string currency;
  std::optional<Time> free_to_cancel_until;

  static constexpr Note kNotes[] = {
      {"shortage", "Null if there is room as asked. A quote holds nothing."},
      {"earliest_start", "At or after the start asked for. Null if no planned end makes room."},
      {"ends_at", "If it began at `earliest_start`."},
      {"price_per_hour", "For all its GPUs. Meters, fees and tax are extra, here and in `total`."}};
};
SUBLET_RECORD(Quote, shortage, earliest_start, ends_at, term, price_per_gpu_hour, price_per_hour,
              total, currency, free_to_cancel_until)

}  // namespace sublet::protocol
