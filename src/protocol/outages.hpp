// Outages, and what a tenant can ask for after a fault, on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "protocol/envelope.hpp"
#include "protocol/pricing.hpp"

namespace sublet::protocol {

SUBLET_ENUM(OnFault, wait, replace)

// Those up to `no_evidence` count against the objective.
SUBLET_ENUM(OutageCause, gpu_fault, node_fault, network, node_silent, reboot, member, no_evidence,
            own_container, requested, upgrade)

constexpr bool counts_against_objective(OutageCause cause) {
  return cause <= OutageCause::no_evidence;
}

struct Outage {
  OutageId id;
  LeaseId lease;
  std::string lease_name;
  OrgId org;
  ProjectId project;
  NodeId node;
  OutageCause cause{};
  bool counts = false;
  std::string detail;
  Time began_at;
  std::optional<Time> ended_at;
  Money credit;

  static constexpr Note kNotes[] = {
      {"counts", "Whether it counts against the offer's objective. No outage is billed."},
      {"credit", "Granted when it ends, and taken off the next invoice."}};
};
SUBLET_RECORD(Outage, id, lease, lease_name, org, project, node, cause, counts, detail, began_at,
              ended_at, credit)

struct OutageListQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<LeaseId> lease;
  std::optional<std::string> org;

  static constexpr Note kNotes[] = {kAfterNote,
                                    kLimitNote,
                                    {"lease", "With those of its members."},
                                    {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(OutageListQuery, after, limit, newest_first, lease, org)

// An Xid that the lease's own program caused.
struct ProgramFault {
  int xid = 0;
  std::string gpu;
  std::string detail;
  Time at;
};
SUBLET_RECORD(ProgramFault, xid, gpu, detail, at)

constexpr Note kOnFaultNote{
    "on_fault",
    "`wait`, the default, keeps the pod for the repair. `replace` starts it again on other GPUs: "
    "on "
    "its node, with its disk, if there are any; or else on another node, with an empty disk."};

struct LeaseCare {
  OnFault on_fault{};
  std::optional<ServiceLevel> service_level;
  std::optional<ProgramFault> program_fault;
  static constexpr Note kNotes[] = {
      kOnFaultNote,
      {"program_fault", "The latest GPU error that its own program caused. It changes no bill."}};
};
SUBLET_RECORD(LeaseCare, on_fault, service_level, program_fault)

struct FaultChoice {
  OnFault on_fault{};

  static constexpr Note kNotes[] = {kOnFaultNote};
};
SUBLET_RECORD(FaultChoice, on_fault)

struct GpuReset {
  std::optional<std::string> gpu;

  static constexpr Note kNotes[] = {
      {"gpu", "A UUID. All the lease's GPUs on its node unless given."}};
};
SUBLET_RECORD(GpuReset, gpu)

struct Replacement {
  bool allow_new_disk = false;

  static constexpr Note kNotes[] = {
      {"allow_new_disk",
       "If its node has no other GPUs, lets it move to another. Its disk is then wiped."}};
};
SUBLET_RECORD(Replacement, allow_new_disk)

}  // namespace sublet::protocol
