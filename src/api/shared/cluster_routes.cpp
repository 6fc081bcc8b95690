// Managed Kubernetes clusters. Staff can see them and delete them, and cannot open them.
#include "api/owned_lists.hpp"
#include "api/service.hpp"
#include "connectors/clusters/programs.hpp"
#include "control/clusters/pools.hpp"
#include "control/clusters/requests.hpp"

namespace sublet::api {
namespace {

using namespace control;
using clusters::StoredCluster;
using protocol::Permission;

clusters::Context cluster_context(const Service& service) {
  return {service.policy, service.keys.sealer, *service.placer};
}

Result<StoredCluster> cluster_in(Call& call) {
  StoredCluster cluster =
      TRY(clusters::cluster_of(call.tx, TRY(scope_asked_for(call, std::nullopt)), call.id()));
  call.visit.trail.orgs.insert(cluster.org);
  return cluster;
}

// A handler that makes one change to the locked cluster, and replies with the cluster.
template <class Input>
auto changing_cluster(const Service& service,
                      std::function<Result<>(Tx&, StoredCluster&, const Input&)> change) {
  return [&service, change = std::move(change)](Call& call,
                                                const Input& input) -> Result<protocol::Cluster> {
    StoredCluster cluster = TRY(clusters::lock(call.tx, TRY(cluster_in(call))));
    if (cluster.state != protocol::ClusterState::deleting) {
      TRY(change(call.tx, cluster, input));
      TRY(clusters::save(call.tx, cluster));
    } else if (call.visit.request.method != "DELETE") {
      return fail(ErrorKind::conflict, "wrong_state", "{} is being deleted", cluster.name);
    }
    return clusters::view_of(call.tx, service.policy, cluster);
  };
}

Route::About cluster_change(std::string_view name, std::string_view summary) {
  return {name, summary, Permission::run_leases, 200, Trace::with_input};
}

void add_worker_routes(Routes& routes, const Service& service) {
  routes.add(
      "POST", "/v1/clusters/{id}/pools", cluster_change("addWorkerPool", "Add a pool of workers"),
      changing_cluster<protocol::NewWorkerPool>(service, [&](Tx& tx, auto& cluster, auto& pool) {
        return clusters::add_pool(tx, cluster_context(service), cluster, pool);
      }));
  routes.add("POST", "/v1/clusters/{id}/scale",
             cluster_change("scaleWorkerPool", "Set the size of a pool"),
             changing_cluster<protocol::PoolSize>(service, [&](Tx& tx, auto& cluster, auto& size) {
               return clusters::scale_pool(tx, cluster_context(service), cluster, size);
             }));
  routes.add("POST", "/v1/clusters/{id}/drop",
             cluster_change("dropWorker", "Drain a worker, and terminate it"),
             changing_cluster<protocol::WorkerDrop>(service, &clusters::drop_worker));
  routes.add(
      "DELETE", "/v1/clusters/{id}/pools",
      cluster_change("removeWorkerPool", "Drain a pool, and remove it"),
      changing_cluster<protocol::PoolChoice>(service, [](Tx& tx, auto& cluster, auto& choice) {
        return clusters::remove_pool(tx, cluster, choice.pool);
      }));
}

void add_plane_routes(Routes& routes, const Service& service) {
  routes.add(
      "POST", "/v1/clusters/{id}/kubeconfig",
      cluster_change("makeKubeconfig", "Make a kubeconfig for its administrator"),
      [&](Call& call, const protocol::KubeconfigRequest& request) -> Result<protocol::Kubeconfig> {
        TRY(check_standing(call));
        return clusters::kubeconfig_for(call.tx, cluster_context(service), TRY(cluster_in(call)),
                                        request);
      });
  routes.add("POST", "/v1/clusters/{id}/backups",
             cluster_change("backUpCluster", "Back its control plane up now"),
             changing_cluster<protocol::Nothing>(service, [](Tx& tx, auto& cluster, auto&) {
               return clusters::back_up(tx, cluster);
             }));
  routes.add("POST", "/v1/clusters/{id}/upgrade",
             cluster_change("upgradeCluster", "Go up one minor version"),
             changing_cluster<protocol::ClusterVersion>(service, [&](Tx&, auto& cluster, auto& to) {
               return clusters::upgrade(service.policy, cluster, to.version);
             }));
  routes.add(
      "POST", "/v1/clusters/{id}/restore",
      cluster_change("restoreCluster", "Put its control plane back to a backup"),
      changing_cluster<protocol::ClusterRestore>(service, [&](Tx&, auto& cluster, auto& request) {
        return clusters::restore(service.policy, cluster, request.backup);
      }));
}

}  // namespace

void add_cluster_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  routes.add(
      "GET", routes.v1("/cluster-versions"),
      {"listClusterVersions", "List the versions of Kubernetes that are offered, oldest first",
       reader},
      [&](Call&, const protocol::Nothing&) -> Result<protocol::Page<protocol::ClusterVersion>> {
        protocol::Page<protocol::ClusterVersion> page;
        for (const Version version :
             connectors::kube::versions_in(service.policy.clusters.programs))
          page.items.push_back({version});
        return page;
      });
  routes.add("GET", routes.v1("/clusters"), {"listClusters", "List Kubernetes clusters", reader},
             [&](Call& call,
                 const protocol::OwnedQuery& query) -> Result<protocol::Page<protocol::Cluster>> {
               return present(TRY(owned_page<StoredCluster>(call, query)),
                              [&](const StoredCluster& cluster) {
                                return clusters::view_of(call.tx, service.policy, cluster);
                              });
             });
  routes.add("GET", routes.v1("/clusters/{id}"), {"getCluster", "Show a cluster", reader},
             [&](Call& call, const protocol::Nothing&) -> Result<protocol::Cluster> {
               return clusters::view_of(call.tx, service.policy, TRY(cluster_in(call)));
             });
  if (!routes.for_staff()) {
    routes.add("POST", "/v1/clusters",
               {"createCluster", "Order a Kubernetes cluster", Permission::run_leases, 201,
                Trace::with_input},
               [&](Call& call, const protocol::NewCluster& request) -> Result<protocol::Cluster> {
                 return clusters::view_of(call.tx, service.policy,
                                          TRY(clusters::create(call.tx, cluster_context(service),
                                                               call.tenant(), request)));
               });
    add_worker_routes(routes, service);
    add_plane_routes(routes, service);
  }
  routes.add("DELETE", routes.v1("/clusters/{id}"),
             {"deleteCluster", "Delete a cluster, with its workers and its backups",
              routes.either(Permission::run_leases, Permission::administer_cloud)},
             changing_cluster<protocol::Nothing>(service, [](Tx& tx, auto& cluster, auto&) {
               return clusters::begin_deleting(tx, cluster);
             }));
}

}  // namespace sublet::api
