// A VM is a pod whose container holds only QEMU: Podman gives it its user ids, limits and log, and
// keeps it running while the agent is away.
#pragma once

#include "agent/pods/launch.hpp"

namespace sublet::agent {

// As `launch` does for any other pod.
Result<host::Process> launch_vm(const Workshop& shop, PodRecord& record,
                                const protocol::PodOrder& order, const OnProgress& on_progress);
// Its container must be gone. Safe to repeat.
Result<> return_devices(const Workshop& shop, PodRecord& record);

}  // namespace sublet::agent
