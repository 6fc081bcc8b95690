#include "agent/shares/killing.hpp"

#include <csignal>
#include <set>

#include "base/text.hpp"
#include "host/cgroups.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

// NVML does not list a forked child, but its parent's memory lasts until it closes the device.
std::set<int> with_a_gpu_open(const std::string& cgroup) {
  std::set<int> pids;
  for (const host::Path& process : host::list_folder("/proc")) {
    const auto pid = static_cast<int>(text::to_integer(process.filename().native()).value_or(0));
    if (pid == 0 || !host::is_within(host::cgroup_of(pid), cgroup)) continue;
    for (const host::Path& descriptor : host::list_folder(process / "fd")) {
      std::error_code gone;
      const std::string file = std::filesystem::read_symlink(descriptor, gone);
      if (file.starts_with("/dev/nvidia")) pids.insert(pid);
    }
  }
  return pids;
}

}  // namespace

void kill_gpu_processes(const std::string& cgroup, std::span<const int> listed,
                        const std::function<void(int pid)>& before_each) {
  if (listed.empty()) return;
  std::set<int> pids = with_a_gpu_open(cgroup);
  pids.insert(listed.begin(), listed.end());
  for (const int pid : pids) {
    const auto process = host::Process::find(pid);
    // Checked once the process is pinned, since its id may have passed to another.
    if (!process || !host::is_within(host::cgroup_of(pid), cgroup)) continue;
    if (before_each) before_each(pid);
    process->signal(SIGKILL);
  }
}

}  // namespace sublet::agent
