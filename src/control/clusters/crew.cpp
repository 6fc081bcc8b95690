#include "control/clusters/crew.hpp"

#include "base/wording.hpp"
#include "connectors/clusters/programs.hpp"
#include "control/clusters/pools.hpp"
#include "control/lifecycle/lease_view.hpp"

namespace sublet::control::clusters {
namespace {

namespace kube = connectors::kube;
using protocol::ClusterWorker;

// These need no control plane, so that no bill runs on for the lack of one.
std::optional<std::string> why_to_let_go(const ClusterPolicy& policy, const ClusterWorker& worker,
                                         const protocol::Lease& lease, Time down_since, Time now) {
  if (worker.state == WorkerState::draining && now - worker.since >= policy.drain_timeout)
    return worker.detail.value_or("");
  if (lease.state >= protocol::LeaseState::releasing)
    return lease.failure ? lease.failure->detail : "its lease was terminated";
  if (!worker.version && is_delivered(lease.state) && now - policy.join_timeout >= down_since)
    return fmt::format("it had no control plane to join for {}", in_words(policy.join_timeout));
  return std::nullopt;
}

}  // namespace

// One that never joined counts against its pool, so that a bad image is not paid for without end.
Result<> Crew::let_go(StoredCluster& cluster, const ClusterWorker& worker,
                      const std::string& why) const {
  return site_.change(cluster, [&](Tx& tx, StoredCluster& locked) -> Result<> {
    protocol::WorkerPool* pool = pool_of(locked, worker.pool);
    TRY(release_worker(tx, locked, worker.lease, why));
    if (pool == nullptr || worker.version || locked.staying_in(pool->name) >= pool->size) return {};
    ++pool->failed_joins;
    pool->failure =
        fmt::format("{} was let go, because {}{}", worker.name, why,
                    pool->failed_joins < kMostFailedJoins ? "" : ". Scale the pool to try again");
    return {};
  });
}

std::optional<host::Command> Crew::dial(const Endpoint& address) const {
  const std::scoped_lock lock(mutex_);
  const kube::Tether* chosen = nullptr;
  for (const auto& [lease, tether] : tethers_) {
    if (tether->status() &&
        (chosen == nullptr || tether->plan().order.address.text() == address.host))
      chosen = tether.get();
  }
  return chosen == nullptr ? std::nullopt : std::optional(chosen->dial(address));
}

Result<> Crew::tie(const StoredCluster& cluster, const Leases& leases, kube::ControlPlane& plane) {
  if (!egress_)
    egress_ = TRY(kube::serve_egress(plane.egress_socket(), std::bind_front(&Crew::dial, this)));
  const auto untie = [&](const LeaseId& lease) {
    const std::scoped_lock lock(mutex_);
    return tethers_.extract(lease);
  };
  for (const auto& [lease, tether] : decltype(tethers_)(tethers_)) {
    if (std::ranges::count(cluster.workers, lease, &ClusterWorker::lease) == 0) untie(lease);
  }
  for (const ClusterWorker& worker : cluster.workers) {
    const auto lease = leases.find(worker.lease);
    const protocol::WorkerPool* pool = pool_of(cluster, worker.pool);
    if (lease == leases.end() || !lease->second.ssh || !is_delivered(lease->second.state)) {
      untie(worker.lease);
      continue;
    }
    const protocol::SshAccess& ssh = *lease->second.ssh;
    const Version version = worker.version.value_or(cluster.version);
    const std::string stamp = fmt::format("{} {} {}", worker.lease, version, cluster.epoch);
    if (const auto tied = tethers_.find(worker.lease);
        tied != tethers_.end() && tied->second->plan().order.stamp == stamp &&
        json::print(tied->second->plan().ssh) == json::print(ssh))
      continue;
    untie(worker.lease);
    auto tether = std::make_shared<kube::Tether>(
        kube::Tether::Plan{site_.folder_of(cluster.id) / "tethers" / worker.lease.text(),
                           kube::programs_of(site_.context.policy.clusters.programs, version),
                           ssh,
                           plane.address(),
                           {stamp, worker.name, worker.pool, lease->second.offer, worker.address,
                            pool != nullptr && pool->shared_gpus}},
        TRY(cluster.keys(site_.context.sealer)));
    const std::scoped_lock lock(mutex_);
    tethers_[worker.lease] = std::move(tether);
  }
  return {};
}

// A tenant's webhook can refuse any of this, so the time limit comes first.
Result<bool> Crew::has_drained(const ClusterWorker& worker, const WorkerSight& sight,
                               kube::Api& api, Time now) const {
  if (!sight.node || now - worker.since >= site_.context.policy.clusters.drain_timeout) return true;
  if (!sight.node->is_cordoned) TRY(kube::set_cordon(api, worker.name, true));
  return TRY(kube::evict_from(api, worker.name, !sight.node->is_ready)) == 0;
}

Result<> Crew::move_on(StoredCluster& cluster, const ClusterWorker& worker,
                       const WorkerSight& sight, kube::Api& api, Time up_since, Time now) const {
  ClusterWorker next =
      next_for(site_.context.policy.clusters, cluster, worker, sight, up_since, now);
  const bool is_leaving = worker.state == WorkerState::draining;
  if ((is_leaving || worker.state == WorkerState::upgrading) &&
      TRY(has_drained(worker, sight, api, now))) {
    if (is_leaving) return let_go(cluster, worker, worker.detail.value_or(""));
    next = {worker.name,          worker.pool, worker.lease,   worker.address,
            WorkerState::joining, now,         cluster.version};
  }
  if (worker.state == WorkerState::joining && next.state == WorkerState::ready &&
      sight.node->is_cordoned)
    TRY(kube::set_cordon(api, worker.name, false));
  if (json::print(next) == json::print(worker)) return {};
  return site_.change(cluster, [&](Tx&, StoredCluster& locked) -> Result<> {
    const auto stored = std::ranges::find(locked.workers, worker.lease, &ClusterWorker::lease);
    // The tenant may have dropped it meanwhile.
    if (stored == locked.workers.end() || stored->state != worker.state) return {};
    *stored = next;
    if (protocol::WorkerPool* pool = pool_of(locked, worker.pool);
        pool != nullptr && !worker.version && next.version) {
      pool->failed_joins = 0;
      pool->failure.reset();
    }
    return {};
  });
}

// A worker's successor is ordered once it has gone, so a replacement needs no spare room or quota.
Result<> Crew::fill_pools(StoredCluster& cluster, Time now) {
  const auto is_short = [](const StoredCluster& whole, const protocol::WorkerPool& pool) {
    return pool.failed_joins < kMostFailedJoins &&
           std::ranges::count(whole.workers, pool.name, &ClusterWorker::pool) < pool.size;
  };
  if (now < next_order_) return {};
  for (const protocol::WorkerPool& wanted : std::vector(cluster.pools)) {
    if (!is_short(cluster, wanted)) continue;
    const Result<> ordered = site_.change(cluster, [&](Tx& tx, StoredCluster& locked) -> Result<> {
      protocol::WorkerPool* pool = pool_of(locked, wanted.name);
      if (pool == nullptr || !is_short(locked, *pool)) return {};
      if (pool->failed_joins == 0) pool->failure.reset();
      return order_worker(tx, site_.context, locked, *pool);
    });
    if (ordered || ordered.error().kind >= ErrorKind::contention) {
      TRY(ordered);
      continue;
    }
    next_order_ = now + 5s;
    if (wanted.failure == ordered.error().detail) continue;
    TRY(site_.change(cluster, [&](Tx&, StoredCluster& locked) -> Result<> {
      if (protocol::WorkerPool* pool = pool_of(locked, wanted.name))
        pool->failure = ordered.error().detail;
      return {};
    }));
  }
  return {};
}

Result<> Crew::tend(StoredCluster& cluster, kube::ControlPlane* plane, Time up_since, Time now) {
  const std::vector<ClusterWorker> workers = cluster.workers;
  const Leases leases = TRY(site_.database.read([&](Tx& tx) -> Result<Leases> {
    Leases all;
    for (const ClusterWorker& worker : workers)
      all[worker.lease] =
          TRY(lifecycle::view_of(tx, site_.context.policy, *TRY(leases::find(tx, worker.lease))));
    return all;
  }));
  down_since_ = plane == nullptr ? std::min(down_since_, now) : Time::max();
  for (const ClusterWorker& worker : workers) {
    if (const auto why = why_to_let_go(site_.context.policy.clusters, worker,
                                       leases.at(worker.lease), down_since_, now))
      TRY(let_go(cluster, worker, *why));
  }
  if (plane == nullptr) return {};
  TRY(tie(cluster, leases, *plane));
  auto nodes = TRY(kube::workers_seen_by(plane->api()));
  Result<> outcome;
  for (const ClusterWorker& worker : std::vector(cluster.workers)) {
    const auto node = nodes.extract(worker.name);
    if (!leases.contains(worker.lease)) continue;
    const protocol::Lease& lease = leases.at(worker.lease);
    const Result<> tied = tethers_.contains(worker.lease) ? tethers_.at(worker.lease)->status()
                                                          : internal("it has no SSH yet");
    const WorkerSight sight{
        lease.state, lease.failure.transform([](const auto& failure) { return failure.detail; }),
        tied ? std::nullopt : std::optional(tied.error().detail),
        node ? std::optional(node.mapped()) : std::nullopt};
    if (const Result<> moved = move_on(cluster, worker, sight, plane->api(), up_since, now); !moved)
      outcome = moved;
  }
  TRY(fill_pools(cluster, now));
  // One in each turn, since the tenant can make any number, and make each slow to delete.
  if (!nodes.empty()) TRY(kube::forget_node(plane->api(), nodes.begin()->first));
  return outcome;
}

}  // namespace sublet::control::clusters
