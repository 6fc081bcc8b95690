// A managed cluster's record. Changes need its organisation's lock.
#pragma once

#include "connectors/clusters/credentials.hpp"
#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "control/scheduling/placer.hpp"
#include "protocol/clusters.hpp"

namespace sublet::control::clusters {

using protocol::ClusterState;
using protocol::WorkerState;

constexpr std::string_view kClusterTopic = "clusters";

struct Context {
  const Policy& policy;
  const crypto::Sealer& sealer;
  scheduling::Placer& placer;
};

struct StoredCluster {
  static constexpr std::string_view kTable = "clusters";

  Result<connectors::kube::ClusterKeys> keys(const crypto::Sealer& sealer) const;
  // Those of the pool that are not on their way out.
  int staying_in(std::string_view pool) const;

  ClusterId id;
  OrgId org;
  ProjectId project;
  std::string name;
  ClusterState state{};
  Version version;  // Of its control plane.
  std::optional<Version> upgrading_to;
  int port = 0;
  NetworkId network;
  GroupId security_group;
  std::string sealed;
  std::vector<protocol::WorkerPool> pools;
  std::vector<protocol::ClusterWorker> workers;
  std::vector<protocol::ClusterBackup> backups;
  bool backup_pending = false;
  std::optional<CopyId> restore_from;
  int64_t epoch = 0;  // Counts its restores. After each, the workers' programs start afresh.
  std::optional<std::string> failure;
  Time created_at;
};
SUBLET_RECORD(StoredCluster, id, org, project, name, state, version, upgrading_to, port, network,
              security_group, sealed, pools, workers, backups, backup_pending, restore_from, epoch,
              failure, created_at)

// With no tenant, by id alone, for staff.
Result<StoredCluster> cluster_of(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                 std::string_view reference);
// Takes the locks that an order needs, and reads it afresh.
Result<StoredCluster> lock(Tx& tx, const StoredCluster& cluster);
// Its keeper is woken.
Result<> save(Tx& tx, const StoredCluster& cluster);

// Refuses a network or a security group that a cluster's next worker would need.
Result<> check_unneeded(Tx& tx, const OrgId& org, std::string_view id);

// Null if the cluster has none of that name.
auto* pool_of(auto& cluster, std::string_view name) {
  const auto pool = std::ranges::find(cluster.pools, name, &protocol::WorkerPool::name);
  return pool == cluster.pools.end() ? nullptr : &*pool;
}

std::string endpoint_of(const Policy& policy, const StoredCluster& cluster);
Result<protocol::Cluster> view_of(Tx& tx, const Policy& policy, const StoredCluster& cluster);

}  // namespace sublet::control::clusters
