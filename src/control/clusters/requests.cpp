#include "control/clusters/requests.hpp"

#include "connectors/clusters/programs.hpp"
#include "control/clusters/pools.hpp"
#include "control/identity/owned.hpp"
#include "control/networks/networks.hpp"
#include "control/networks/security_groups.hpp"

namespace sublet::control::clusters {
namespace {

Result<Version> version_on_sale(const Policy& policy, std::optional<Version> wanted) {
  const std::vector<Version> versions = connectors::kube::versions_in(policy.clusters.programs);
  if (versions.empty())
    return fail(ErrorKind::conflict, "not_available",
                "this cloud does not sell Kubernetes clusters");
  if (!wanted || std::ranges::count(versions, *wanted) > 0) return wanted.value_or(versions.back());
  std::vector<std::string> names;
  std::ranges::transform(versions, std::back_inserter(names), &Version::text);
  return invalid("version: {} is not offered; there is {}", *wanted, text::join(names, ", "));
}

Result<int> free_port(Tx& tx, const PortRange& ports) {
  const auto taken = TRY(tx.select<int>("SELECT port FROM clusters"));
  for (int port = ports.first; port <= ports.last; ++port) {
    if (std::ranges::count(taken, port) == 0) return port;
  }
  return fail(ErrorKind::conflict, "insufficient_capacity",
              "this cloud has no room for another cluster");
}

Result<> check_ready(const StoredCluster& cluster) {
  if (cluster.state == ClusterState::ready) return {};
  return fail(ErrorKind::conflict, "wrong_state", "{} is {}; wait until it is ready", cluster.name,
              name_of(cluster.state));
}

Result<> add_network(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                     const protocol::NewCluster& request, StoredCluster& cluster) {
  const std::string name = "k8s-" + cluster.name, project = cluster.project.text();
  const protocol::Network network = TRY(networks::create_network(
      tx, policy, tenant,
      {name, request.range.value_or("10.250.0.0/24"), project, request.region}));
  if (network.range.prefix_length() != 24)
    return invalid("range: use a /24, such as 10.250.0.0/24");
  cluster.network = network.id;
  cluster.security_group =
      TRY(networks::create_group(
              tx, tenant,
              {name,
               {{.from = network.range, .description = "The cluster's own network"}},
               project}))
          .id;
  return {};
}

}  // namespace

Result<StoredCluster> create(Tx& tx, const Context& context, const identity::Tenant& tenant,
                             const protocol::NewCluster& request) {
  const ClusterPolicy& policy = context.policy.clusters;
  StoredCluster cluster{.id = tx.new_id<ClusterId>(),
                        .org = tenant.org,
                        .project = TRY(identity::project(tx, tenant, request.project)).id,
                        .name = request.name,
                        .version = TRY(version_on_sale(context.policy, request.version)),
                        .created_at = tx.now()};
  TRY(check_name(request.name));
  if (std::ranges::none_of(request.pools, [](const auto& pool) { return pool.size != 0; }))
    return invalid("pools: a new cluster needs a pool with at least one worker");
  TRY(tx.lock_placement());
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_addition(tx, tenant.org, "clusters", "cluster", request.name,
                               policy.most_per_org));
  cluster.port = TRY(free_port(tx, policy.ports));
  cluster.sealed = context.sealer.seal(json::print(TRY(connectors::kube::ClusterKeys::make(
                                           cluster.id.text(), tx.now(), tx.random()))),
                                       tx.random());
  TRY(add_network(tx, context.policy, tenant, request, cluster));
  for (const protocol::NewWorkerPool& pool : request.pools)
    TRY(add_pool(tx, context, cluster, pool));
  TRY(tx.insert(cluster));
  tx.notify(std::string(kClusterTopic));
  return cluster;
}

Result<protocol::Kubeconfig> kubeconfig_for(Tx& tx, const Context& context,
                                            const StoredCluster& cluster,
                                            const protocol::KubeconfigRequest& request) {
  const Duration life = request.valid_for.value_or(30 * 24h);
  if (life < 1h || life > 366 * 24h) return invalid("valid_for: use 1h to 366d");
  const connectors::kube::ClusterKeys keys = TRY(cluster.keys(context.sealer));
  return protocol::Kubeconfig{
      connectors::kube::kubeconfig_of(cluster.name, endpoint_of(context.policy, cluster),
                                      keys.authority.certificate,
                                      TRY(keys.issue_admin("admin", life, tx.now()))),
      tx.now() + life};
}

Result<> upgrade(const Policy& policy, StoredCluster& cluster, Version to) {
  TRY(check_ready(cluster));
  const Version next{cluster.version.major, cluster.version.minor + 1};
  if (to != next)
    return invalid("version: {} is at {}, and goes up one minor version at a time; use {}",
                   cluster.name, cluster.version, next);
  cluster.upgrading_to = TRY(version_on_sale(policy, to));
  cluster.state = ClusterState::upgrading;
  return {};
}

Result<> back_up(Tx& tx, StoredCluster& cluster) {
  constexpr int kMostAnHour = 4;
  TRY(check_ready(cluster));
  if (std::ranges::count_if(cluster.backups, [&](const protocol::ClusterBackup& each) {
        return each.reason == protocol::BackupReason::requested && tx.now() - each.created_at < 1h;
      }) >= kMostAnHour)
    return fail(ErrorKind::conflict, "limit_reached",
                "you can ask for {} backups of a cluster in an hour", kMostAnHour);
  cluster.backup_pending = true;
  return {};
}

// In any state, since it is also the way back from an upgrade that failed.
Result<> restore(const Policy& policy, StoredCluster& cluster,
                 const std::optional<CopyId>& backup) {
  const auto chosen =
      backup ? std::ranges::find(cluster.backups, *backup, &protocol::ClusterBackup::id)
             : cluster.backups.begin();
  if (chosen == cluster.backups.end())
    return not_found("{} has no {}", cluster.name,
                     backup ? "backup " + backup->text() : "backup yet");
  TRY(version_on_sale(policy, chosen->version));
  cluster.restore_from = chosen->id;
  cluster.state = ClusterState::restoring;
  cluster.upgrading_to.reset();
  cluster.backup_pending = false;
  cluster.failure.reset();
  return {};
}

Result<> begin_deleting(Tx& tx, StoredCluster& cluster) {
  while (!cluster.workers.empty())
    TRY(release_worker(tx, cluster, LeaseId(cluster.workers.back().lease),
                       "the cluster is being deleted"));
  cluster.pools.clear();
  cluster.state = ClusterState::deleting;
  cluster.failure.reset();
  return {};
}

// A network or a group that the tenant's other leases have joined stays theirs.
Result<bool> finish_deleting(Tx& tx, const StoredCluster& cluster) {
  const identity::Tenant owner{cluster.org};
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, cluster.org, cluster.project))) {
    if (lease.fittings.port && lease.fittings.port->network == cluster.network &&
        lease.state == protocol::LeaseState::releasing)
      return false;
  }
  const auto unless_in_use = [](const Result<>& removed) {
    return removed || removed.error().code == "in_use" ? Result<>() : removed;
  };
  if (const auto group = networks::group(tx, owner, cluster.security_group.text()))
    TRY(unless_in_use(networks::remove_group(tx, *group)));
  if (const auto network = networks::network(tx, owner, cluster.network.text()))
    TRY(unless_in_use(networks::remove_network(tx, *network)));
  TRY(tx.execute("DELETE FROM clusters WHERE id = ?", cluster.id));
  return true;
}

}  // namespace sublet::control::clusters
