// The record of one part's way from a fault back to sale. A part has one open repair at most.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/repairs.hpp"
#include "store/paging.hpp"

namespace sublet::control::repair {

using protocol::Component;
using protocol::Remedy;
using protocol::RepairReason;
using protocol::RepairState;

// What has been tried, and what is still to be.
struct Course {
  Time since;                       // In its state.
  Remedy owed{};                    // The worst that has been called for, and not yet begun.
  std::optional<std::string> boot;  // In which it was called for.
  int64_t resets = 0;
  int64_t reboots = 0;
  int64_t earlier_resets = 0;  // Before a person last mended it.
  int64_t earlier_reboots = 0;
  int64_t tasks = 0;
  std::optional<protocol::Task> task;
  bool wants_bundle = false;
  bool has_bundle = false;
  bool pauses = false;     // The pods that hold the part stay down.
  bool consented = false;  // Its holder has asked for a reset.
  bool hurried = false;    // Staff have told it to go on.
  bool mended = false;     // Staff have seen to it.
  std::optional<Time> reboot_at;
  std::optional<std::string> waits_for;
  std::optional<std::string> pci;
  std::optional<protocol::Versions> upgrade_to;
  std::optional<Duration> notice;  // Of that upgrade.
};
SUBLET_RECORD(Course, since, owed, boot, resets, reboots, earlier_resets, earlier_reboots, tasks,
              task, wants_bundle, has_bundle, pauses, consented, hurried, mended, reboot_at,
              waits_for, pci, upgrade_to, notice)

struct Repair {
  static constexpr std::string_view kTable = "repairs";

  bool is_of_a_gpu() const { return component == Component::gpu; }
  bool is_open() const { return state != RepairState::closed; }
  bool takes_the_node_down() const {
    return state == RepairState::rebooting || state == RepairState::upgrading;
  }
  // These three are of the faults that are not over.
  bool has_faults() const;
  bool impairs() const;
  Remedy worst_action() const;
  std::string bundle_task() const { return id.text() + "/bundle"; }

  RepairId id;
  NodeId node;
  Component component{};
  std::string device;
  std::optional<std::string> serial;
  RepairReason reason{};
  RepairState state{};
  std::optional<protocol::RepairOutcome> outcome;
  std::string summary;
  std::vector<protocol::RepairFault> faults;
  Course course;
  std::vector<protocol::GpuTest> tests;
  std::vector<protocol::RepairEntry> log;
  std::vector<LeaseId> leases;
  std::optional<std::string> reference;
  bool overdue = false;
  Time fault_at;
  Time opened_at;
  std::optional<Time> deadline;
  std::optional<Time> due_at;  // When the mechanic next looks at it. Each report does too.
  std::optional<Time> closed_at;
};
SUBLET_RECORD(Repair, id, node, component, device, serial, reason, state, outcome, summary, faults,
              course, tests, log, leases, reference, overdue, fault_at, opened_at, deadline, due_at,
              closed_at)

Result<std::vector<Repair>> open_on(Tx& tx, const NodeId& node);
Result<Repair> find(Tx& tx, std::string_view id);
Result<store::PageOf<Repair>> list(Tx& tx, const protocol::RepairListQuery& query,
                                   const store::PageRequest& page);
Result<protocol::Repair> view_of(Tx& tx, const Repair& repair);
// The server's own account, and what the node collected.
Result<std::string> bundle_of(Tx& tx, const Repair& repair);
Result<> forget_old_bundles(Tx& tx, const RepairPolicy& policy);

}  // namespace sublet::control::repair
