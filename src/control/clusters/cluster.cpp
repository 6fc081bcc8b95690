#include "control/clusters/cluster.hpp"

#include "control/identity/owned.hpp"
#include "control/lifecycle/lease_view.hpp"

namespace sublet::control::clusters {

Result<connectors::kube::ClusterKeys> StoredCluster::keys(const crypto::Sealer& sealer) const {
  return json::parse<connectors::kube::ClusterKeys>(TRY(sealer.open(sealed)));
}

int StoredCluster::staying_in(std::string_view pool) const {
  return static_cast<int>(
      std::ranges::count_if(workers, [&](const protocol::ClusterWorker& worker) {
        return worker.pool == pool && worker.state != WorkerState::draining;
      }));
}

Result<StoredCluster> cluster_of(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                 std::string_view reference) {
  if (tenant) return identity::owned<StoredCluster>(tx, *tenant, "cluster", reference);
  auto found = TRY(tx.find<StoredCluster>("WHERE id = ?", reference));
  if (!found)
    return not_found("there is no cluster with the id \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<StoredCluster> lock(Tx& tx, const StoredCluster& cluster) {
  TRY(tx.lock_placement());
  TRY(identity::lock(tx, cluster.org));
  return cluster_of(tx, std::nullopt, cluster.id.text());
}

Result<> save(Tx& tx, const StoredCluster& cluster) {
  tx.notify(cluster.id.text());
  return tx.update(cluster);
}

Result<> check_unneeded(Tx& tx, const OrgId& org, std::string_view id) {
  const auto user =
      TRY(tx.find<StoredCluster>("WHERE org = ? AND ? IN (network, security_group)", org, id));
  if (!user) return {};
  return fail(ErrorKind::conflict, "in_use", "the cluster {} needs it; delete the cluster first",
              user->name);
}

std::string endpoint_of(const Policy& policy, const StoredCluster& cluster) {
  return "https://" + Endpoint{policy.clusters.host, cluster.port}.text();
}

Result<protocol::Cluster> view_of(Tx& tx, const Policy& policy, const StoredCluster& cluster) {
  protocol::Cluster view{cluster.id,
                         cluster.org,
                         cluster.project,
                         cluster.name,
                         cluster.state,
                         cluster.version,
                         cluster.upgrading_to,
                         endpoint_of(policy, cluster),
                         cluster.network,
                         cluster.pools,
                         cluster.workers,
                         cluster.backups,
                         cluster.backup_pending,
                         Money(),
                         cluster.failure,
                         cluster.created_at};
  for (const protocol::ClusterWorker& worker : cluster.workers) {
    const leases::Lease lease = *TRY(leases::find(tx, worker.lease));
    if (lease.is_up())
      view.price_per_hour += TRY(lifecycle::view_of(tx, policy, lease)).price_per_hour;
  }
  return view;
}

}  // namespace sublet::control::clusters
