// The files that the agent writes for a pod's init and SSH server, and the one that it reads back.
#pragma once

#include "agent/pods/disk.hpp"
#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"

namespace sublet::agent {

// Makes the pod's SSH host key, and returns the public half.
Result<std::string> make_host_key(const Layout& layout, const LeaseId& lease);

// Among the init's private files.
Result<> write_list(const Layout& layout, const PodRecord& record, const std::string& name,
                    std::span<const std::string> entries);

// Returns Podman's flags to mount them. Secrets are written only to memory.
Result<host::Arguments> write_pod_files(const Workshop& shop, const PodRecord& record,
                                        const protocol::PodOrder& order, const Disk& disk);
// Takes effect at the next login.
Result<> write_authorized_keys(const Layout& layout, const PodRecord& record,
                               const protocol::PodOrder& order);

// The file is there for as long as the lease is under notice.
Result<> write_interruption(const Layout& layout, const PodRecord& record,
                            const protocol::PodOrder& order);

// The init's last word. It is the tenant's to write once the pod is handed over.
std::string read_status(const Disk& disk);

}  // namespace sublet::agent
