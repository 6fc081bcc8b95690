// What a cluster's keeper and its helpers work with.
#pragma once

#include "control/clusters/cluster.hpp"
#include "host/files.hpp"
#include "store/database.hpp"

namespace sublet::control::clusters {

struct Site {
  host::Path folder_of(const ClusterId& cluster) const {
    return data / "clusters" / cluster.text();
  }
  host::Path backups_of(const ClusterId& cluster) const {
    return host::Path(context.policy.clusters.backups_folder(data)) / cluster.text();
  }
  // Makes a change to it as it now is, unless it is being deleted, and leaves it as changed.
  Result<> change(StoredCluster& cluster,
                  const std::function<Result<>(Tx&, StoredCluster&)>& edit) const {
    cluster = TRY(database.write([&](Tx& tx) -> Result<StoredCluster> {
      StoredCluster locked = TRY(lock(tx, cluster));
      if (locked.state == ClusterState::deleting) return locked;
      TRY(edit(tx, locked));
      TRY(tx.update(locked));
      return locked;
    }));
    return {};
  }
  Result<> note_failure(StoredCluster& cluster, const std::optional<std::string>& failure) const {
    if (failure == cluster.failure) return {};
    return change(cluster, [&](Tx&, StoredCluster& locked) -> Result<> {
      locked.failure = failure;
      return {};
    });
  }

  store::Database& database;
  Context context;
  host::Path data;
};

}  // namespace sublet::control::clusters
