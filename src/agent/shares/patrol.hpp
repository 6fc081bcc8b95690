// Reads the cards several times a second while any is shared, and does what the watchdog rules.
#pragma once

#include "agent/gpus/driver_gate.hpp"
#include "agent/shares/shares.hpp"
#include "agent/shares/watchdog.hpp"
#include "base/wakeup.hpp"

namespace sublet::agent {

class Patrol {
 public:
  Patrol(const Layout& layout, const Settings& settings, const GpuHolders& holders, Shares& shares,
         DriverGate& gate, Wakeup& report);

  void run(const std::stop_token& stop);
  // Those that the server has not acknowledged, oldest first. They outlast a restart of the agent.
  std::vector<protocol::Incident> incidents() const;
  void acknowledge(std::span<const protocol::Incident> sent);

 private:
  Result<> follow_cards(const std::stop_token& stop);
  void act_on(std::span<const Activity> cards);
  void note_unattributed(const Activity& card, std::span<const Holder> holders);
  void record(protocol::Incident incident);
  void save() const;
  bool has_shares() const;

  const Layout& layout_;
  const Settings& settings_;
  const GpuHolders& holders_;
  Shares& shares_;
  DriverGate& gate_;
  Wakeup& report_;
  Watchdog watchdog_;
  std::map<LeaseId, Restraint> restraints_;
  std::map<std::string, int> unattributed_for_;  // Readings in a row, by card.

  mutable std::mutex mutex_;
  std::vector<protocol::Incident> incidents_;
  Time last_incident_at_;
};

}  // namespace sublet::agent
