// A simulated agent, with the real one's spool and fault log, and its link to the server.
//
// It reports when something changes, and otherwise only each `report_every`. So its evidence is
// coalesced, and a year of a large fleet takes minutes.
#pragma once

#include <deque>
#include "planning/xid_table.hpp"
#include "simulation/pods.hpp"
#include "simulation/server.hpp"
#include "simulation/world.hpp"

namespace sublet::simulation {

class Node {
 public:
  Node(World& world, NodeId id, const Card& card);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  const NodeId& id() const { return id_; }
  const Hardware& hardware() const { return hardware_; }
  void hear_of_orders();

  // Returns what `mend` takes.
  int64_t injure(Injury injury);
  void mend(int64_t injury, bool by_a_new_card);
  void crash_program(int card);
  void cut_off(Duration span);
  void crash_agent();
  // It is switched off for good.
  void retire() { is_retired_ = true; }
  bool can_be_reached() const { return has_power() && world_.agenda.now() >= reachable_at_; }

 private:
  struct Job {
    std::optional<Time> done_at;
    Duration began{};
    bool is_done = false;
    std::optional<protocol::TaskResult> result;
  };

  Duration uptime() const;
  bool has_power() const {
    return !hardware_.has(Injury::Kind::power) && !is_rebooting_ && !is_retired_;
  }
  void beat();
  void wake_at(Time time);
  // Does all that the agent would now, and reports if there is news or one is owed.
  void act();
  // Before a change, so that no evidence is older than the real agent's would be.
  void catch_up();
  void report_for_members(const std::vector<protocol::Peer>& members);
  void fetch_orders();
  bool work_on_tasks();
  protocol::TaskResult perform(const protocol::Task& task, const Job& job);
  void power_off();
  void power_on();
  void go_quiet();
  protocol::Report compose_report();
  void report();
  Result<protocol::Receipt> deliver(const protocol::Report& report);
  void check_quarantine();

  World& world_;
  NodeId id_;
  Hardware hardware_;
  int64_t boots_ = 1;
  Time booted_at_;
  int64_t skew_ppm_ = 0;
  agent::Spool spool_;
  agent::FaultLog faults_;
  Pods pods_;
  protocol::Desired desired_;
  std::map<std::string, Job> jobs_;
  std::set<std::string> unvalidated_;  // Cards that have had an Xid.
  int64_t injuries_ = 0;
  Time reachable_at_, retry_at_;
  std::optional<Time> quiet_since_;
  bool is_told_ = false, is_rebooting_ = false, is_retired_ = false, boot_has_reported_ = false,
       has_orders_waiting_ = true, owes_a_report_ = true;
};

}  // namespace sublet::simulation
