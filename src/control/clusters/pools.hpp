// A cluster's pools, and the leases that are their workers. Each takes a locked cluster, which the
// caller saves.
#pragma once

#include "control/clusters/cluster.hpp"

namespace sublet::control::clusters {

constexpr int kMostFailedJoins = 3;

// Of a cluster or a pool. They become part of nodes' names.
Result<> check_name(std::string_view name);

// These three order all the workers that they need, or fail.
Result<> add_pool(Tx& tx, const Context& context, StoredCluster& cluster,
                  const protocol::NewWorkerPool& request);
Result<> scale_pool(Tx& tx, const Context& context, StoredCluster& cluster,
                    const protocol::PoolSize& request);
Result<> order_worker(Tx& tx, const Context& context, StoredCluster& cluster,
                      const protocol::WorkerPool& pool);

// These leave workers to be drained.
Result<> remove_pool(Tx& tx, StoredCluster& cluster, const std::string& name);
Result<> drop_worker(Tx& tx, StoredCluster& cluster, const protocol::WorkerDrop& request);

// Terminates its lease at once.
Result<> release_worker(Tx& tx, StoredCluster& cluster, const LeaseId& worker,
                        std::string_view why);

}  // namespace sublet::control::clusters
