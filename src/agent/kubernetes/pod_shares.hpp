// Gives the shares of Kubernetes pods their turns, and sets the watchdog on them. The kubelet tells
// a plugin neither whose a share is nor when it ends, so both come from the roster.
#pragma once

#include "agent/kubernetes/eighths.hpp"
#include "agent/kubernetes/roster.hpp"
#include "agent/settings.hpp"
#include "agent/shares/watchdog.hpp"

namespace sublet::agent::kubernetes {

class PodShares {
 public:
  PodShares(const Settings& settings, ClusterAccess cluster)
      : settings_(settings), registrar_(std::move(cluster)), watchdog_(settings.gpus.patience) {}

  // Takes up those that an earlier plugin gave out.
  void adopt();
  // Returns the folder that has the share's own. Safe to repeat, and from any thread.
  Result<host::Path> open(const EighthsOfCard& eighths, int64_t bytes_per_eighth);
  // True too while the kubelet has not said.
  bool is_held(const std::string& gpu) const;

  void follow_kubelet(const std::stop_token& stop);
  void patrol(const std::stop_token& stop);

 private:
  struct Open {
    EighthsOfCard eighths;
    LeaseId id;
    protocol::Share share;
    Duration wanted_at{};
    std::string pod, container_id, title;
  };

  host::Path folder_of(const EighthsOfCard& eighths) const;
  Result<> admit(const EighthsOfCard& eighths, const protocol::Share& share);
  void reconcile(const Roster& roster);
  void judge(std::span<const Activity> cards);

  const Settings& settings_;
  Registrar registrar_;
  Watchdog watchdog_;
  Arbiter arbiter_;
  mutable std::mutex mutex_;
  std::map<std::string, Open> open_;
  std::optional<std::set<std::string>> held_;
  std::set<std::string> seen_;  // The cgroups of the containers that are on a card.
};

}  // namespace sublet::agent::kubernetes
