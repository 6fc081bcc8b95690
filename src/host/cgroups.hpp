// Control groups, under v2 or v1. A group is named by its path in the hierarchy.
#pragma once

#include <sys/types.h>

#include "host/files.hpp"

namespace sublet::host {

// From the text of /proc/PID/cgroup. Under v1 it is the memory hierarchy's.
std::string cgroup_in(std::string_view listing);
// Empty if the process has gone.
std::string cgroup_of(pid_t pid);
bool is_within(std::string_view group, std::string_view ancestor);

Path cgroup_folder(std::string_view group, std::string_view controller);
Result<> set_frozen(std::string_view group, bool frozen);

}  // namespace sublet::host
