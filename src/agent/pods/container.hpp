// A pod's container. It is disposable: each start makes a new one over the same disk.
#pragma once

#include "agent/pods/disk.hpp"
#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"

namespace sublet::agent {

// Podman's flags for the pod's share of the host.
host::Arguments limit_flags(const PodSettings& settings, const Condition& node,
                            const PodRecord& record, const protocol::Resources& resources,
                            std::span<const host::Path> disks);

// `flags` are its mounts, devices and limits.
Result<> create_container(const Workshop& shop, const PodRecord& record,
                          const protocol::PodOrder& order, const Disk& disk,
                          const host::Arguments& flags);
Result<host::Process> start_container(const Workshop& shop, const LeaseId& lease);
// Its init, if the container is running.
std::optional<host::Process> find_container(const Layout& layout, const LeaseId& lease);
// Asks its processes to end, and kills those that are left after `grace`.
void halt_container(const Layout& layout, const LeaseId& lease, Duration grace);
Result<> remove_container(const Layout& layout, const Podman& podman, const LeaseId& lease);

// Checks that the GPU devices in the pod are exactly those of its lease.
Result<> check_devices(const host::Process& init, const Survey& survey,
                       std::span<const std::string> gpus);

host::Path output_file(const Layout& layout, const LeaseId& lease);

}  // namespace sublet::agent
