// The products that boot a disk image, which are VMs and whole servers: what may be ordered, and
// what may be asked of one that runs.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::products {

// `lease` has its terms and its name.
Result<leases::PodSpec> machine_spec(Tx& tx, const leases::Lease& lease,
                                     const protocol::LeaseOrder& order);

// These take a locked lease, and save it.
Result<> reboot(Tx& tx, leases::Lease& lease);
Result<> reinstall(Tx& tx, const crypto::Sealer& sealer, leases::Lease& lease,
                   const protocol::Reinstall& request);

}  // namespace sublet::control::products
