// What is next for a worker, from what its lease, its node and its tether show. A pure function.
#pragma once

#include "connectors/clusters/nodes.hpp"
#include "control/clusters/cluster.hpp"

namespace sublet::control::clusters {

struct WorkerSight {
  protocol::LeaseState lease{};
  std::optional<std::string> lease_trouble;
  std::optional<std::string> tether_trouble;  // Null once it is set up for the cluster's version.
  std::optional<connectors::kube::NodeSight> node;
};

// The worker as it is to be. Times before `watched_since` do not count against it, since its
// control plane was not there to see it.
protocol::ClusterWorker next_for(const ClusterPolicy& policy, const StoredCluster& cluster,
                                 protocol::ClusterWorker worker, const WorkerSight& sight,
                                 Time watched_since, Time now);

}  // namespace sublet::control::clusters
