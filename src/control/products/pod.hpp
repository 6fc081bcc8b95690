// The pod product: what may be ordered, its address, and what its node is told to run.
#pragma once

#include "control/fleet/nodes.hpp"
#include "control/leases/lease.hpp"

namespace sublet::control::products {

Result<leases::PodSpec> pod_spec(const protocol::LeaseOrder& order);
// For any product. `lease` has its terms and its name.
Result<leases::PodSpec> spec_of(Tx& tx, const leases::Lease& lease,
                                const protocol::LeaseOrder& order);
Result<std::string> seal_secrets(Tx& tx, const crypto::Sealer& sealer, const leases::Lease& lease,
                                 const protocol::LeaseOrder& order);

// A free address and free ports on the node. They are picked at random, so that one is seldom
// handed on while old clients still knock. Needs the node's lock.
Result<protocol::PodAddress> pick_address(Tx& tx, const Policy& policy, const fleet::Node& node,
                                          std::span<const leases::Lease> neighbours,
                                          const leases::Lease& lease);

Result<protocol::PodOrder> pod_order(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                     const leases::Lease& lease);

}  // namespace sublet::control::products
