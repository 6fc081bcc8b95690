// Keeps one cluster's control plane running at its version, backs it up, and restores it.
#pragma once

#include "connectors/clusters/control_plane.hpp"
#include "control/clusters/site.hpp"

namespace sublet::control::clusters {

class PlaneKeeper {
 public:
  PlaneKeeper(const Site& site, std::stop_token stop) : site_(site), stop_(std::move(stop)) {}

  // Returns the plane while it answers, and otherwise null.
  Result<connectors::kube::ControlPlane*> tend(StoredCluster& cluster, Time now);
  // When it last began to answer.
  Time up_since() const { return up_since_.value_or(Time::max()); }

 private:
  Result<> keep_running(StoredCluster& cluster, Time now);
  Result<> restore(StoredCluster& cluster, const protocol::ClusterBackup& backup);
  Result<> back_up(StoredCluster& cluster, protocol::BackupReason reason, Time now);
  host::Path programs_for(Version version) const;

  const Site& site_;
  std::stop_token stop_;
  std::optional<connectors::kube::ControlPlane> plane_;
  std::optional<Version> running_;
  std::optional<Time> up_since_, down_since_;
  Time next_start_, next_backup_try_;
  std::optional<std::string>
      complaint_;  // Of a backup or a restore, until the next backup is made.
};

}  // namespace sublet::control::clusters
