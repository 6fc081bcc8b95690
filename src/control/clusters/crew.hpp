// Keeps one cluster's pools at their sizes, and its workers joined, healthy and at its version.
#pragma once

#include "connectors/clusters/control_plane.hpp"
#include "connectors/clusters/tether.hpp"
#include "control/clusters/site.hpp"
#include "control/clusters/worker_steps.hpp"

namespace sublet::control::clusters {

class Crew {
 public:
  explicit Crew(const Site& site) : site_(site) {}

  // `plane` is null while it does not answer. Workers are then only let go.
  Result<> tend(StoredCluster& cluster, connectors::kube::ControlPlane* plane, Time up_since,
                Time now);

 private:
  using Leases = std::map<LeaseId, protocol::Lease>;

  Result<> let_go(StoredCluster& cluster, const protocol::ClusterWorker& worker,
                  const std::string& why) const;
  Result<> tie(const StoredCluster& cluster, const Leases& leases,
               connectors::kube::ControlPlane& plane);
  std::optional<host::Command> dial(const Endpoint& address) const;
  Result<> move_on(StoredCluster& cluster, const protocol::ClusterWorker& worker,
                   const WorkerSight& sight, connectors::kube::Api& api, Time up_since,
                   Time now) const;
  Result<bool> has_drained(const protocol::ClusterWorker& worker, const WorkerSight& sight,
                           connectors::kube::Api& api, Time now) const;
  Result<> fill_pools(StoredCluster& cluster, Time now);

  const Site& site_;
  Time next_order_, down_since_ = Time::max();
  mutable std::mutex mutex_;  // For changes to the tethers, and for the egress thread's reads.
  std::map<LeaseId, std::shared_ptr<connectors::kube::Tether>> tethers_;
  std::optional<std::jthread> egress_;
};

}  // namespace sublet::control::clusters
