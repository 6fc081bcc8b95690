// What every hour of every GPU went to, on the wire.
#pragma once

#include <map>

#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

// Each eighth of a GPU is in exactly one of these at any time. docs/economics.md defines them.
SUBLET_ENUM(CapacityUse, paid, paid_standby, free_of_charge, internal, maintenance, starting,
            releasing, impaired, unsold, promised, spare, no_offer, cordoned, off_sale, not_joined,
            offline, node_fault, missing, quarantined, foreign_workload, repair)

constexpr bool is_paid(CapacityUse use) { return use <= CapacityUse::paid_standby; }
constexpr bool is_active(CapacityUse use) {
  return use <= CapacityUse::maintenance && use != CapacityUse::paid_standby;
}
constexpr bool is_reserved(CapacityUse use) { return use <= CapacityUse::impaired; }
constexpr bool is_healthy(CapacityUse use) {
  return use < CapacityUse::not_joined && use != CapacityUse::impaired;
}

SUBLET_ENUM(CapacityGrouping, fleet, org, project, region, gpu_model)
SUBLET_ENUM(CapacityStep, hour, day)

struct CapacityQuery {
  std::optional<Time> from;
  std::optional<Time> to;
  std::optional<CapacityStep> step;
  std::optional<CapacityGrouping> by;
  std::optional<std::string> org;
  std::optional<ProjectId> project;
  std::optional<std::string> region;
  std::optional<std::string> gpu_model;

  static constexpr Note kNotes[] = {
      {"from", "30 days before `to` unless given."},
      {"to", "Not included. Now unless given."},
      {"step", "`day` unless given. There can be 1000 steps."},
      {"by", "`fleet` unless given. By `org` or `project`, what nobody holds has an empty key."}};
};
SUBLET_RECORD(CapacityQuery, from, to, step, by, org, project, region, gpu_model)

struct CapacityLevel {
  Decimal nodes;
  Decimal gpus;
};
SUBLET_RECORD(CapacityLevel, nodes, gpus)

struct CapacityFigures {
  Time from;
  Time to;
  CapacityLevel delivered;
  CapacityLevel healthy;
  CapacityLevel reserved;
  CapacityLevel active;
  Percent paid_occupancy;
  std::map<std::string, Decimal> uses;

  static constexpr Note kNotes[] = {
      {"delivered", "The average over the period, as are the other three."},
      {"paid_occupancy", "The part of the healthy GPUs that customers paid for."},
      {"uses",
       "GPU-hours by `CapacityUse`; or GPUs, for `now`. They add up to all that was delivered."}};
};
SUBLET_RECORD(CapacityFigures, from, to, delivered, healthy, reserved, active, paid_occupancy, uses)

struct CapacityGroup {
  std::string key;
  std::string name;
  CapacityFigures now;
  CapacityFigures whole;
  std::vector<CapacityFigures> steps;
};
SUBLET_RECORD(CapacityGroup, key, name, now, whole, steps)

struct CapacityAccounts {
  CapacityGrouping by{};
  std::vector<CapacityGroup> groups;
};
SUBLET_RECORD(CapacityAccounts, by, groups)

SUBLET_ENUM(Mismatch, active_but_unbilled, billed_but_inactive)

struct Finding {
  Mismatch kind{};
  OrgId org;
  LeaseId lease;
  std::optional<NodeId> node;
  std::optional<std::string> gpu;
  Time from;
  Time to;
  std::optional<CapacityUse> use;

  static constexpr Note kNotes[] = {{"gpu", "Null if the lease held no GPU at that time."},
                                    {"use", "What the capacity accounts say of that time."}};
};
SUBLET_RECORD(Finding, kind, org, lease, node, gpu, from, to, use)

struct Reconciliation {
  Time day;
  Time checked_at;
  Decimal active_gpu_hours;
  Decimal billed_gpu_hours;
  int64_t flagged = 0;
  std::vector<Finding> findings;

  static constexpr Note kNotes[] = {{"findings", "The first 1000 of those `flagged`."}};
};
SUBLET_RECORD(Reconciliation, day, checked_at, active_gpu_hours, billed_gpu_hours, flagged,
              findings)

struct NewReconciliation {
  std::optional<Time> day;

  static constexpr Note kNotes[] = {
      {"day", "A UTC date. Yesterday unless given; today goes up to now."}};
};
SUBLET_RECORD(NewReconciliation, day)

// A server that the operator has taken delivery of, whether or not it has joined.
struct InventoryEntry {
  bool operator==(const InventoryEntry&) const = default;

  std::string name;
  std::string region;
  std::string gpu_model;
  int64_t gpus = 0;
  Time delivered_at;
  std::optional<Money> purchase_price;
  int64_t life_months = 48;

  static constexpr Note kNotes[] = {{"name", "The name that its node has, or will have."}};
};
SUBLET_RECORD(InventoryEntry, name, region, gpu_model, gpus, delivered_at, purchase_price,
              life_months)

}  // namespace sublet::protocol
