// Isolation classes, and the parts of a GPU that are sold under them.
#pragma once

#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Isolation, dedicated, mig, enforced, cooperative, team)

constexpr bool is_share(Isolation isolation) { return isolation != Isolation::dedicated; }

// Whether the shim holds it to its size. MIG needs none: the hardware does that.
constexpr bool uses_shim(Isolation isolation) { return isolation > Isolation::mig; }

struct MigProfile {
  int64_t eighths = 0;
  int64_t compute_millis = 0;
  int64_t memory_bytes = 0;
  std::vector<int> starts;

  bool operator==(const MigProfile&) const = default;
  static constexpr Note kNotes[] = {
      {"eighths", "Its part of the card's memory, which is what is billed."},
      {"compute_millis", "Its part of the card's compute, in thousandths."},
      {"starts", "The eighths at which the driver lets an instance begin."}};
};
SUBLET_RECORD(MigProfile, eighths, compute_millis, memory_bytes, starts)

SUBLET_ENUM(ClassState, passed, unchecked, failed, unsupported)

struct ClassStatus {
  Isolation isolation{};
  ClassState state{};
  std::string detail;

  bool operator==(const ClassStatus&) const = default;
  static constexpr Note kNotes[] = {
      {"state", "Of `sublet gpu-check` on the current driver. Only `passed` is sold."}};
};
SUBLET_RECORD(ClassStatus, isolation, state, detail)

// What a node is to make of one GPU for one lease.
struct Share {
  Isolation isolation{};
  int64_t eighths = 0;
  int64_t memory_bytes = 0;
  bool lends_idle_time = false;
  std::optional<int> first_eighth;  // Where a MIG instance begins.
};
SUBLET_RECORD(Share, isolation, eighths, memory_bytes, lends_idle_time, first_eighth)

SUBLET_ENUM(Breach, bypass, memory, compute, wrong_card)
SUBLET_ENUM(Sanction, throttled, frozen, ended, stopped)

struct Incident {
  LeaseId lease;
  int64_t run = 0;
  Time at;
  Breach breach{};
  Sanction sanction{};
  std::string detail;

  static constexpr Note kNotes[] = {
      {"at", "By the node's clock."},
      {"sanction", "`ended`: its GPU processes were killed. `stopped`: the lease was stopped."}};
};
SUBLET_RECORD(Incident, lease, run, at, breach, sanction, detail)

}  // namespace sublet::protocol
