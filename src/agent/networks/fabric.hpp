// RDMA, for a pod that has the whole node. It goes round the kernel's firewall, so only the fabric
// can keep tenants apart, and the operator's program sets that up.
#pragma once

#include "agent/settings.hpp"
#include "base/ids.hpp"
#include "host/process.hpp"

namespace sublet::agent {

// Runs `rdma.partition_command join|leave ORG LEASE ADAPTER...`, which must be safe to repeat.
Result<> change_partition(const RdmaSettings& settings, bool joins, const OrgId& org,
                          const LeaseId& lease);
// Podman's flags for the adapters' devices, and GPUDirect's.
Result<host::Arguments> rdma_flags(const RdmaSettings& settings, const host::Path& root);

}  // namespace sublet::agent
