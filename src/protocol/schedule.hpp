// What is free, what is promised and what is wanted, on the wire.
#pragma once

#include "protocol/leases.hpp"

namespace sublet::protocol {

struct Availability {
  std::string offer;
  std::string region;
  int64_t nodes = 0;
  int64_t free_gpus = 0;
  int64_t gap_gpus = 0;
  int64_t largest = 0;
  int64_t node_size = 0;
  int64_t whole_nodes = 0;
  int64_t whole_nodes_in_one_block = 0;
  int64_t waiting_orders = 0;

  static constexpr Note kNotes[] = {
      {"nodes", "That have the offer's GPUs, whether or not they are free."},
      {"free_gpus",
       "Whole GPUs that an on-demand order could have now, by interrupting others too."},
      {"gap_gpus",
       "Further ones that are idle, and sold only to leases that will end or can be interrupted."},
      {"largest", "The most of `free_gpus` on one node."},
      {"node_size", "The GPUs of the largest node."},
      {"whole_nodes", "Nodes of that size whose GPUs are all among `free_gpus`."}};
};
SUBLET_RECORD(Availability, offer, region, nodes, free_gpus, gap_gpus, largest, node_size,
              whole_nodes, whole_nodes_in_one_block, waiting_orders)

// The GPUs of one model in one region.
struct Pool {
  std::string region;
  std::string gpu_model;
  int64_t nodes = 0;
  int64_t gpus = 0;
  int64_t leased = 0;
  int64_t unavailable = 0;
  int64_t spare = 0;
  int64_t promised = 0;
  int64_t free = 0;
  int64_t headroom = 0;

  static constexpr Note kNotes[] = {
      {"gpus", "The sum of the next five."},
      {"unavailable", "Unleased, and faulty, cordoned or in maintenance."},
      {"promised", "Idle before a reservation, or kept for an order in the queue."},
      {"headroom", "How many should be `spare`. They are set aside as they come free."}};
};
SUBLET_RECORD(Pool, region, gpu_model, nodes, gpus, leased, unavailable, spare, promised, free,
              headroom)

struct Headroom {
  std::string region;
  std::string gpu_model;
  int64_t gpus = 0;

  static constexpr Note kNotes[] = {
      {"gpu_model", "The pool's, or enough of its words to tell it from the others."}};
};
SUBLET_RECORD(Headroom, region, gpu_model, gpus)

struct NewMaintenance {
  Time starts_at;
  Time ends_at;
  std::string reason;

  static constexpr Note kNotes[] = {
      {"starts_at", "The node's leases are stopped then, and keep their disks."},
      {"reason", "Its customers are told this."}};
};
SUBLET_RECORD(NewMaintenance, starts_at, ends_at, reason)

struct Drain {
  std::optional<Duration> notice;
  std::optional<std::string> reason;

  static constexpr Note kNotes[] = {
      {"notice", "How long its leases run on; an hour unless given."}};
};
SUBLET_RECORD(Drain, notice, reason)

struct Maintenance {
  HoldId id;
  NodeId node;
  std::string node_name;
  Time starts_at;
  std::optional<Time> ends_at;
  std::string reason;
  int64_t leases = 0;

  static constexpr Note kNotes[] = {
      {"ends_at", "Null for a drain, which lasts until the node is uncordoned."},
      {"leases", "How many that are running or reserved on the node it would meet."}};
};
SUBLET_RECORD(Maintenance, id, node, node_name, starts_at, ends_at, reason, leases)

struct PeriodQuery {
  std::optional<Time> from;
  std::optional<Time> to;
};
SUBLET_RECORD(PeriodQuery, from, to)

SUBLET_ENUM(EntryKind, reservation, term, maintenance)

// One lease on one node, or one window.
struct CalendarEntry {
  EntryKind kind{};
  std::string id;
  std::string name;
  Time starts_at;
  std::optional<Time> ends_at;
  NodeId node;
  std::optional<std::string> node_name;
  std::string region;
  std::optional<OrgId> org;
  std::optional<std::string> organisation;
  std::optional<Eighths> gpus;
  std::optional<std::string> risk;

  static constexpr Note kNotes[] = {
      {"kind", "A reservation becomes a `term` when it starts."},
      {"id", "Of the lease, which all its members share here, or of the window."},
      {"name", "The lease's, or the window's reason."},
      {"ends_at", "Null if it renews, or is a drain."},
      {"node_name", "For staff."}};
};
SUBLET_RECORD(CalendarEntry, kind, id, name, starts_at, ends_at, node, node_name, region, org,
              organisation, gpus, risk)

struct Calendar {
  Time from;
  Time to;
  std::vector<CalendarEntry> entries;
};
SUBLET_RECORD(Calendar, from, to, entries)

struct DemandLine {
  std::string offer;
  Eighths gpus;
  int64_t nodes = 0;
  int64_t orders = 0;
  int64_t placed = 0;
  int64_t queued = 0;
  int64_t waiting = 0;
  int64_t refused = 0;
  int64_t gave_up = 0;
  int64_t unmet_customers = 0;
  std::map<std::string, int64_t> constraints;
  std::optional<int64_t> median_fulfilment_s;
  std::optional<int64_t> p95_fulfilment_s;

  static constexpr Note kNotes[] = {
      {"orders", "The sum of `placed`, `waiting`, `refused` and `gave_up`."},
      {"queued", "Those that went into the queue, whatever came of it."},
      {"refused",
       "For want of room. The same order from a customer within ten minutes counts once."},
      {"gave_up", "They left the queue unserved."},
      {"constraints", "By `Constraint`, what stopped those that were refused or queued."},
      {"median_fulfilment_s", "From the order, or a reservation's start, to hand-over."}};
};
SUBLET_RECORD(DemandLine, offer, gpus, nodes, orders, placed, queued, waiting, refused, gave_up,
              unmet_customers, constraints, median_fulfilment_s, p95_fulfilment_s)

struct DemandReport {
  Time from;
  Time to;
  std::vector<DemandLine> lines;
};
SUBLET_RECORD(DemandReport, from, to, lines)

}  // namespace sublet::protocol
