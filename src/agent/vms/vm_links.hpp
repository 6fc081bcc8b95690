// Carries a pod's links on to the guest in it. So a VM has a pod's address, ports and rules.
#pragma once

#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"
#include "connectors/cloud_init.hpp"

namespace sublet::agent {

// As the guest is to have them.
std::vector<connectors::cloud_init::Interface> guest_interfaces(const Workshop& shop,
                                                                const PodRecord& record);
// Bridges each link of the container to a tap device of QEMU's. Safe to repeat.
Result<> bridge_to_guest(const Workshop& shop, const PodRecord& record, pid_t init);

}  // namespace sublet::agent
