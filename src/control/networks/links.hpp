// What a node is told of a pod's networks.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::networks {

protocol::Bandwidth bandwidth_of(const Policy& policy, const leases::Lease& lease);
Result<protocol::PodLinks> links_of(Tx& tx, const Policy& policy, const leases::Lease& lease);

// Tells the nodes of the project's leases that have a private network or a public address.
Result<> announce_links(Tx& tx, const OrgId& org, const ProjectId& project);

}  // namespace sublet::control::networks
