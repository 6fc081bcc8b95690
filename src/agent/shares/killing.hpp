// Ends the processes with which a container holds a GPU.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace sublet::agent {

// Those that NVML lists, and any other in the cgroup that has a GPU open. Nothing if none is
// listed.
void kill_gpu_processes(const std::string& cgroup, std::span<const int> listed,
                        const std::function<void(int pid)>& before_each = {});

}  // namespace sublet::agent
