// Finds containers that use, or can see, a GPU that the scheduler did not give them.
#pragma once

#include "agent/kubernetes/tally.hpp"

namespace sublet::agent::kubernetes {

// Strongest first.
SUBLET_ENUM(Evidence, process, device, privileged, environment, driver_files)

struct Trespass {
  auto operator<=>(const Trespass&) const = default;

  std::string pod, container;
  std::string gpu;  // Empty where the evidence does not say which.
  Evidence evidence{};
};

// What a container has of the driver, as seen from outside it.
struct Contents {
  std::set<int> minors;     // Of /dev/nvidiaN.
  bool is_certain = false;  // Its /dev could be listed, which takes CAP_SYS_PTRACE.
  bool has_driver = false;
};
// `process` is the folder in /proc of one of its processes.
Contents contents_of(const host::Path& process);

class Auditor {
 public:
  // Pods of `system_namespaces` may see any GPU, and are reported only if they use one.
  explicit Auditor(std::vector<std::string> system_namespaces, host::Path proc = "/proc")
      : system_namespaces_(std::move(system_namespaces)), proc_(std::move(proc)) {}

  // Only what it also found the time before, since the three sources are not read at one instant.
  std::set<Trespass> examine(const NodeSample& node, const Roster& roster, const NodeTally& tally);

 private:
  void look_into_new_containers(const Roster& roster);

  std::vector<std::string> system_namespaces_;
  host::Path proc_;
  std::map<std::string, Contents> contents_;  // By container id. They do not change.
  std::set<Trespass> suspected_;
};

}  // namespace sublet::agent::kubernetes
