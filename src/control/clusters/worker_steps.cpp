#include "control/clusters/worker_steps.hpp"

#include "base/wording.hpp"

namespace sublet::control::clusters {
namespace {

int64_t workers_that_are(const StoredCluster& cluster, WorkerState state) {
  return std::ranges::count(cluster.workers, state, &protocol::ClusterWorker::state);
}

// When most are unhealthy at once, the cause is likelier to be something that they share.
bool may_replace_one(const StoredCluster& cluster, const WorkerSight& sight) {
  return workers_that_are(cluster, WorkerState::draining) == 0 &&
         (sight.lease == protocol::LeaseState::impaired ||
          workers_that_are(cluster, WorkerState::unhealthy) <=
              std::max<int64_t>(1, std::ssize(cluster.workers) / 2));
}

// If one does not come back at the new version, the others wait until its successor has joined.
bool may_upgrade_one(const StoredCluster& cluster) {
  using enum WorkerState;
  return std::ranges::all_of(
             std::array{starting, joining, upgrading, draining},
             [&](WorkerState state) { return workers_that_are(cluster, state) == 0; }) &&
         std::ranges::all_of(cluster.pools, [&](const protocol::WorkerPool& pool) {
           return cluster.staying_in(pool.name) >= pool.size;
         });
}

// Null if it is fit for work, at the version that it is meant to have.
std::optional<std::string> trouble_of(const StoredCluster& cluster,
                                      const protocol::ClusterWorker& worker,
                                      const WorkerSight& sight) {
  if (sight.lease != protocol::LeaseState::active)
    return sight.lease_trouble.value_or(fmt::format("its lease is {}", name_of(sight.lease)));
  if (sight.tether_trouble) return sight.tether_trouble;
  if (!sight.node) return "its kubelet has not registered";
  if (sight.node->kubelet != worker.version.value_or(cluster.version))
    return "its kubelet has yet to restart";
  if (!sight.node->is_ready) return "its node is not ready";
  const protocol::WorkerPool* pool = pool_of(cluster, worker.pool);
  const int64_t healthy = sight.node->gpus + (sight.node->eighths / Eighths::kPerGpu);
  if (pool != nullptr && healthy < pool->gpus.whole())
    return fmt::format("{} of its {} GPUs are healthy", healthy, pool->gpus.whole());
  return std::nullopt;
}

}  // namespace

protocol::ClusterWorker next_for(const ClusterPolicy& policy, const StoredCluster& cluster,
                                 protocol::ClusterWorker worker, const WorkerSight& sight,
                                 Time watched_since, Time now) {
  using enum WorkerState;
  const std::optional<std::string> trouble = trouble_of(cluster, worker, sight);
  const Duration waited = now - std::max(worker.since, watched_since);
  const auto become = [&](WorkerState state, std::optional<std::string> detail) {
    if (state != worker.state) worker.since = now;
    worker.state = state;
    worker.detail = std::move(detail);
    return worker;
  };
  const auto give_up = [&](std::string_view what, Duration patience) {
    return become(draining, fmt::format("it {} {}: {}", what, in_words(patience), *trouble));
  };
  if (worker.state == draining || worker.state == upgrading) return worker;
  // Its disk is kept, as any stopped lease's is.
  if (sight.lease == protocol::LeaseState::stopped)
    return become(stopped, "start its lease, or drop it");
  if (worker.state == stopped) return become(starting, std::nullopt);
  if (worker.state == starting)
    return is_delivered(sight.lease) ? become(joining, trouble) : worker;
  if (worker.state == joining && trouble)
    return waited < policy.join_timeout ? become(joining, trouble)
                                        : give_up("did not join in", policy.join_timeout);
  if (trouble && worker.state == unhealthy && waited >= policy.unhealthy_after &&
      may_replace_one(cluster, sight))
    return give_up("was unhealthy for", policy.unhealthy_after);
  if (trouble) return become(unhealthy, trouble);
  worker.version = sight.node->kubelet;
  const bool is_its_turn =
      worker.state == ready && worker.version != cluster.version && may_upgrade_one(cluster);
  return is_its_turn ? become(upgrading, "its pods are leaving") : become(ready, std::nullopt);
}

}  // namespace sublet::control::clusters
