// The agent's entry points. Ending or killing the agent leaves its pods running.
#pragma once

#include <stop_token>

#include "agent/enrolment.hpp"
#include "agent/layout.hpp"

namespace sublet::agent {

// Converges on the server's orders and reports, until asked to stop.
Result<> run(const Layout& layout, const Settings& settings, const Identity& identity,
             const std::stop_token& stop);

// Removes the agent's containers, links, table, cgroups and mounts, as a power cut would. Pods'
// disks and images stay, and the pods start again when the agent does.
Result<> take_down(const Layout& layout, const Settings& settings);

// Makes an image that every tenant may run from a tar file of a root file system.
Result<> import_image(const Layout& layout, const Settings& settings, const host::Path& archive,
                      const std::string& name);

}  // namespace sublet::agent
