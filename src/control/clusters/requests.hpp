// What a tenant can ask of a whole cluster. All but the first two take a locked one, which the
// caller saves. The keeper then does the work.
#pragma once

#include "control/clusters/cluster.hpp"

namespace sublet::control::clusters {

Result<StoredCluster> create(Tx& tx, const Context& context, const identity::Tenant& tenant,
                             const protocol::NewCluster& request);
Result<protocol::Kubeconfig> kubeconfig_for(Tx& tx, const Context& context,
                                            const StoredCluster& cluster,
                                            const protocol::KubeconfigRequest& request);

Result<> upgrade(const Policy& policy, StoredCluster& cluster, Version to);
Result<> back_up(Tx& tx, StoredCluster& cluster);
Result<> restore(const Policy& policy, StoredCluster& cluster, const std::optional<CopyId>& backup);
// Its workers' bills stop at once.
Result<> begin_deleting(Tx& tx, StoredCluster& cluster);
// Removes its network and its record once its workers have gone, and returns whether it has.
Result<bool> finish_deleting(Tx& tx, const StoredCluster& cluster);

}  // namespace sublet::control::clusters
