// Repairs, the automation's breaker, baselines and the operations figures, on the wire.
#pragma once

#include "base/decimal.hpp"
#include "protocol/envelope.hpp"
#include "protocol/faults.hpp"
#include "protocol/support.hpp"

namespace sublet::protocol {

SUBLET_ENUM(RepairReason, fault, requested, new_card, routine, drift, upgrade)
SUBLET_ENUM(RepairState, cordoned, resetting, upgrading, rebooting, validating, inspection, rma,
            closed)
SUBLET_ENUM(RepairOutcome, repaired, replaced, retired, removed)

// Whether only a person can move it on.
constexpr bool needs_a_person(RepairState state) {
  return state == RepairState::inspection || state == RepairState::rma;
}

struct RepairFault {
  bool operator==(const RepairFault&) const = default;

  std::string key;
  std::string code;
  std::optional<int> xid;
  Remedy action{};
  bool impairs = false;
  std::string detail;
  Time at;
  int64_t count = 1;
  bool over = false;

  static constexpr Note kNotes[] = {
      {"at", "When it first happened."},
      {"impairs", "Whether it stops the meter of those who hold it."}};
};
SUBLET_RECORD(RepairFault, key, code, xid, action, impairs, detail, at, count, over)

struct RepairEntry {
  Time at;
  std::string message;
};
SUBLET_RECORD(RepairEntry, at, message)

struct Repair {
  RepairId id;
  NodeId node;
  std::string node_name;
  Component component{};
  std::string device;
  std::optional<std::string> serial;
  RepairReason reason{};
  RepairState state{};
  std::optional<RepairOutcome> outcome;
  std::string summary;
  std::optional<std::string> waits_for;
  std::vector<RepairFault> faults;
  int64_t resets = 0;
  int64_t reboots = 0;
  std::vector<GpuTest> tests;
  std::vector<RepairEntry> log;
  std::vector<LeaseId> leases;
  std::optional<std::string> reference;
  bool has_bundle = false;
  bool overdue = false;
  bool simulated = false;
  Time fault_at;
  Time opened_at;
  std::optional<Time> deadline;
  std::optional<Time> closed_at;
  bool node_removed = false;

  static constexpr Note kNotes[] = {
      {"device", "A GPU's UUID, or the name of a link, a drive or a service. Empty for a node."},
      {"state", "`inspection` and `rma` wait for a person."},
      {"waits_for", "Why a `cordoned` repair has not gone on."},
      {"tests", "Of the latest validation."},
      {"leases", "Those that held it when the fault was found."},
      {"reference", "The vendor's case number, or the operator's."},
      {"overdue", "It has waited in its state for longer than `repair.patience`."}};
};
SUBLET_RECORD(Repair, id, node, node_name, component, device, serial, reason, state, outcome,
              summary, waits_for, faults, resets, reboots, tests, log, leases, reference,
              has_bundle, overdue, simulated, fault_at, opened_at, deadline, closed_at,
              node_removed)

struct RepairListQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  bool open = false;
  std::optional<std::string> node;
  std::optional<std::string> gpu;

  static constexpr Note kNotes[] = {
      kAfterNote,
      kLimitNote,
      {"node", "An id or a name."},
      {"gpu", "A serial number or a UUID: the card's history, on whichever nodes it has been."}};
};
SUBLET_RECORD(RepairListQuery, after, limit, newest_first, open, node, gpu)

struct NewRepair {
  std::string gpu;
  std::string note;
  std::optional<Remedy> action;

  static constexpr Note kNotes[] = {
      {"gpu", "Its number on the node, or its UUID."},
      {"action", "`none`, the default, only validates it. Its leases run on until they end."}};
};
SUBLET_RECORD(NewRepair, gpu, note, action)

SUBLET_ENUM(RepairVerb, proceed, validate, rma, retire)

struct RepairAction {
  RepairVerb action{};
  std::optional<std::string> note;
  std::optional<std::string> reference;

  static constexpr Note kNotes[] = {
      {"action",
       "`proceed` ends any wait but the neighbours' notice. `validate` says that a person has "
       "mended "
       "it. `rma` stops the attempts. `retire` forgets a GPU that has been taken out."}};
};
SUBLET_RECORD(RepairAction, action, note, reference)

struct Automation {
  bool halted = false;
  std::optional<Time> since;
  std::optional<std::string> reason;
};
SUBLET_RECORD(Automation, halted, since, reason)

struct AutomationChange {
  bool halted = false;
};
SUBLET_RECORD(AutomationChange, halted)

struct Rollout {
  int64_t at_once = 1;
  Duration notice{};

  static constexpr Note kNotes[] = {{"at_once", "How many nodes are upgraded at a time."},
                                    {"notice", "How long each node's leases are warned."}};
};
SUBLET_RECORD(Rollout, at_once, notice)

struct NewBaseline {
  std::string region;
  std::string gpu_model;
  Versions versions;
  std::optional<Rollout> rollout;

  static constexpr Note kNotes[] = {
      {"gpu_model", "The pool's, or enough of its words to tell it from the others."},
      {"versions", "With none, the pool has no baseline."},
      {"rollout",
       "Upgrades the nodes in turn, and sells each until its turn. Without it, those that differ "
       "go "
       "off sale at once."}};
};
SUBLET_RECORD(NewBaseline, region, gpu_model, versions, rollout)

struct Drift {
  NodeId node;
  std::string node_name;
  std::string detail;
};
SUBLET_RECORD(Drift, node, node_name, detail)

struct Baseline {
  std::string region;
  std::string gpu_model;
  Versions versions;
  std::optional<Rollout> rollout;
  int64_t nodes = 0;
  std::vector<Drift> drifted;

  static constexpr Note kNotes[] = {{"rollout", "Set until every node has been upgraded."}};
};
SUBLET_RECORD(Baseline, region, gpu_model, versions, rollout, nodes, drifted)

struct Timing {
  int64_t count = 0;
  std::optional<int64_t> median_ms;
  std::optional<int64_t> p95_ms;
};
SUBLET_RECORD(Timing, count, median_ms, p95_ms)

struct OutageTotal {
  std::string cause;
  bool counts = false;
  int64_t outages = 0;
  int64_t seconds = 0;
};
SUBLET_RECORD(OutageTotal, cause, counts, outages, seconds)

struct Operations {
  Time from;
  Time to;
  Timing provisioning;
  Percent healthy_capacity;
  Percent occupancy;
  int64_t orders = 0;
  int64_t refused_orders = 0;
  int64_t failed_starts = 0;
  Timing time_to_detect;
  Timing time_to_restore;
  Timing time_to_repair;
  std::vector<OutageTotal> outages;
  Money service_credits;
  std::string currency;
  Decimal support_hours_per_customer;
  std::vector<CustomerTime> support;
  int64_t invoices = 0;
  int64_t disputes = 0;
  int64_t open_disputes = 0;
  std::map<std::string, int64_t> open_repairs;
  int64_t overdue_repairs = 0;
  Automation automation;

  static constexpr Note kNotes[] = {
      {"provisioning", "From an order that found room at once, to hand-over."},
      {"healthy_capacity", "Of the GPU-hours that were delivered."},
      {"occupancy", "The part of the healthy GPU-hours that customers paid for."},
      {"refused_orders", "For want of room, at once or after a wait."},
      {"failed_starts",
       "Leases that never became active, other than by their image or their owner."},
      {"time_to_detect", "From an Xid's own time until its part was off sale."},
      {"time_to_restore", "The length of the outages that count against an objective."},
      {"time_to_repair", "From a fault until its repair was closed."},
      {"support_hours_per_customer", "Over those that had a lease or took support time."},
      {"support", "The ten customers that took the most time."},
      {"open_repairs", "By `RepairState`, now."}};
};
SUBLET_RECORD(Operations, from, to, provisioning, healthy_capacity, occupancy, orders,
              refused_orders, failed_starts, time_to_detect, time_to_restore, time_to_repair,
              outages, service_credits, currency, support_hours_per_customer, support, invoices,
              disputes, open_disputes, open_repairs, overdue_repairs, automation)

}  // namespace sublet::protocol
