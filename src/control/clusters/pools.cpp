#include "control/clusters/pools.hpp"

#include "connectors/ssh.hpp"
#include "control/catalog/images.hpp"
#include "control/catalog/offers.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/orders/admission.hpp"

namespace sublet::control::clusters {
namespace {

using protocol::ClusterWorker;
using protocol::WorkerPool;

constexpr size_t kMostPools = 8;
constexpr int kMostWorkers = 100;

Result<WorkerPool*> pool_named(StoredCluster& cluster, const std::string& name) {
  if (WorkerPool* pool = pool_of(cluster, name)) return pool;
  return not_found("{} has no pool \"{}\"", cluster.name, text::printable(name));
}

void begin_draining(Tx& tx, ClusterWorker& worker, std::string why) {
  worker.state = WorkerState::draining;
  worker.since = tx.now();
  worker.detail = std::move(why);
}

// Those that do no work go first, and then the newest.
void shed_workers(Tx& tx, StoredCluster& cluster, const std::string& pool, int size,
                  const std::string& why) {
  for (const bool even_if_ready : {false, true}) {
    for (auto worker = cluster.workers.rbegin(); worker != cluster.workers.rend(); ++worker) {
      if (cluster.staying_in(pool) > size && worker->pool == pool &&
          worker->state != WorkerState::draining &&
          (even_if_ready || worker->state != WorkerState::ready))
        begin_draining(tx, *worker, why);
    }
  }
}

}  // namespace

Result<> check_name(std::string_view name) {
  if (name.size() <= 20 && text::is_word(name, "-") && text::lower(name) == name &&
      name.front() != '-' && name.back() != '-')
    return {};
  return invalid(
      "name: \"{}\" cannot be used; use up to 20 small letters, digits and hyphens between them",
      text::printable(name));
}

Result<> order_worker(Tx& tx, const Context& context, StoredCluster& cluster,
                      const WorkerPool& pool) {
  protocol::LeaseOrder order{
      .offer = pool.offer,
      .gpus = pool.gpus,
      .image = pool.image,
      .ssh_public_key =
          TRY(connectors::ssh::public_key_of(TRY(cluster.keys(context.sealer)).ssh_key)),
      .name = fmt::format("{}-{}-{}", cluster.name, pool.name, tx.random().token(5)),
      .project = cluster.project.text(),
      .network = cluster.network.text(),
      .labels = {{"cluster", cluster.name}, {"pool", pool.name}}};
  if (TRY(catalog::offer_on_sale(tx, pool.offer, cluster.org)).product == protocol::Product::vm)
    order.security_groups = {cluster.security_group.text()};
  std::optional<orders::Refusal> ignored;
  const leases::Lease lease = TRY(orders::place(tx, context.policy, context.placer, context.sealer,
                                                {cluster.org}, order, ignored));
  cluster.workers.push_back({lease.name, pool.name, lease.id, lease.fittings.port->address,
                             WorkerState::starting, tx.now()});
  return {};
}

Result<> add_pool(Tx& tx, const Context& context, StoredCluster& cluster,
                  const protocol::NewWorkerPool& request) {
  TRY(check_name(request.name));
  if (pool_named(cluster, request.name) ||
      std::ranges::count(cluster.workers, request.name, &ClusterWorker::pool) > 0)
    return fail(ErrorKind::conflict, "name_taken", "name: {} already has a pool {}", cluster.name,
                request.name);
  if (cluster.pools.size() >= kMostPools)
    return fail(ErrorKind::conflict, "quota_exceeded", "a cluster has at most {} pools",
                kMostPools);
  if (TRY(catalog::offer_on_sale(tx, request.offer, cluster.org)).product == protocol::Product::pod)
    return invalid("offer: {} is of pods, and a worker is a VM or a whole server", request.offer);
  if (request.gpus.count < Eighths::kPerGpu || request.gpus.count % Eighths::kPerGpu != 0)
    return invalid("gpus: a worker has whole GPUs");
  TRY(catalog::image_to_order(tx, cluster.org, request.image));
  cluster.pools.push_back(
      {request.name, request.offer, request.gpus, request.image, 0, request.shared_gpus});
  return scale_pool(tx, context, cluster, {request.name, request.size});
}

Result<> scale_pool(Tx& tx, const Context& context, StoredCluster& cluster,
                    const protocol::PoolSize& request) {
  WorkerPool& pool = *TRY(pool_named(cluster, request.pool));
  int others = -pool.size;
  for (const WorkerPool& each : cluster.pools) others += each.size;
  if (request.size < 0 || request.size > kMostWorkers - others)
    return invalid("size: use 0 to {}, since a cluster has at most {} workers",
                   kMostWorkers - others, kMostWorkers);
  pool.size = request.size;
  pool.failed_joins = 0;
  pool.failure.reset();
  shed_workers(tx, cluster, pool.name, pool.size, "its pool was scaled down");
  while (cluster.staying_in(pool.name) < pool.size)
    TRY(about("pool " + pool.name, order_worker(tx, context, cluster, pool)));
  return {};
}

Result<> remove_pool(Tx& tx, StoredCluster& cluster, const std::string& name) {
  TRY(pool_named(cluster, name));
  shed_workers(tx, cluster, name, 0, "its pool was removed");
  std::erase_if(cluster.pools, [&](const WorkerPool& pool) { return pool.name == name; });
  return {};
}

Result<> drop_worker(Tx& tx, StoredCluster& cluster, const protocol::WorkerDrop& request) {
  const auto worker = std::ranges::find(cluster.workers, request.worker, &ClusterWorker::name);
  if (worker == cluster.workers.end())
    return not_found("{} has no worker \"{}\"", cluster.name, text::printable(request.worker));
  if (worker->state == WorkerState::draining)
    return fail(ErrorKind::conflict, "wrong_state", "{} is already being drained", worker->name);
  if (!request.replace) --TRY(pool_named(cluster, worker->pool))->size;
  begin_draining(tx, *worker,
                 request.replace ? "you asked for it to be replaced" : "you dropped it");
  return {};
}

Result<> release_worker(Tx& tx, StoredCluster& cluster, const LeaseId& worker,
                        std::string_view why) {
  leases::Lease lease = TRY(leases::lock(tx, *TRY(leases::find(tx, worker))));
  TRY(lifecycle::release(tx, lease,
                         fmt::format("Leaving the cluster {}, because {}.", cluster.name, why)));
  std::erase_if(cluster.workers, [&](const ClusterWorker& each) { return each.lease == lease.id; });
  return {};
}

}  // namespace sublet::control::clusters
