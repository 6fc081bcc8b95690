// The folder that is mounted into every pod: our init and shim, and the host's own SSH server,
// sftp, scp, rsync and shell with their loader and libraries. So SSH works in any image, and the
// host's security updates reach new pods when the agent restarts.
#pragma once

#include "agent/layout.hpp"

namespace sublet::agent {

std::vector<std::string> missing_tool_packages();

// The folder is named for its content and never changes, because running pods have it mounted.
Result<host::Path> prepare_toolbox(const Layout& layout);
// Call only when no pod is running.
Result<> remove_other_toolboxes(const host::Path& current);

}  // namespace sublet::agent
