// Makes and unmakes what a pod needs in order to have part of a GPU. Safe from any thread.
#pragma once

#include "agent/gpus/cdi.hpp"
#include "agent/gpus/changes.hpp"
#include "agent/gpus/holders.hpp"
#include "agent/layout.hpp"
#include "agent/shares/arbiter.hpp"
#include "agent/shares/mps.hpp"

namespace sublet::agent {

class Shares {
 public:
  Shares(const Layout& layout, const Settings& settings) : layout_(layout), settings_(settings) {}

  // Before the container is made. Returns Podman's flags, in place of those for a whole GPU.
  Result<host::Arguments> prepare(const Holder& holder, const Card& card, cdi::Spec devices,
                                  const host::Path& toolbox);
  // Once it has its cgroup, and before anything of its image runs.
  Result<> confine(const Holder& holder);
  // For a pod that an earlier agent started.
  Result<> adopt(const Holder& holder);
  // Before the container is halted, and after it has gone. Both are safe to repeat, and do nothing
  // for a lease that has no share.
  void wind_down(const LeaseId& lease);
  Result<> release(const LeaseId& lease);

  // What the watchdog needs.
  std::map<LeaseId, Attendance> attendance() { return arbiter_.attendance(); }
  Result<> restrain(const LeaseId& lease, Restraint restraint);
  void kill(const Holder& holder, std::span<const int> listed) const;

 private:
  host::Path folder_of(const LeaseId& lease) const {
    return layout_.run() / "shares" / lease.text();
  }
  CardChanges changes_to(const std::string& gpu) const {
    return {layout_.driver_root(), settings_.gpus.timeout, gpu};
  }
  Mps mps_of(const std::string& gpu) const {
    return {layout_.driver_root(), layout_.run() / "mps" / gpu};
  }

  const Layout& layout_;
  const Settings& settings_;
  Arbiter arbiter_;
  std::mutex mps_mutex_, freezer_mutex_;
  std::set<LeaseId> winding_down_;
};

}  // namespace sublet::agent
