#include "host/cgroups.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::host {
namespace {

bool is_unified() { return host::exists("/sys/fs/cgroup/cgroup.controllers"); }

}  // namespace

std::string cgroup_in(std::string_view listing) {
  std::string unified;
  for (const std::string_view line : text::split(listing, '\n')) {
    // The path may have colons of its own.
    const auto fields = text::split(line, ':');
    if (fields.size() < 3) continue;
    const std::string_view path = line.substr(fields[0].size() + fields[1].size() + 2);
    if (std::ranges::count(text::split(fields[1], ','), "memory") > 0) return std::string(path);
    if (fields[1].empty()) unified = path;
  }
  return unified;
}

std::string cgroup_of(pid_t pid) {
  std::string group = cgroup_in(read_value(fmt::format("/proc/{}/cgroup", pid)));
  if (group != "/") return group;
  // Under v1 a thread that has exited shows as the root, though the others may run on.
  for (const Path& thread : list_folder(fmt::format("/proc/{}/task", pid))) {
    if (std::string own = cgroup_in(read_value(thread / "cgroup")); own.size() > 1) return own;
  }
  return group;
}

bool is_within(std::string_view group, std::string_view ancestor) {
  return ancestor.size() > 1 && group.starts_with(ancestor) &&
         (group.size() == ancestor.size() || group[ancestor.size()] == '/');
}

Path cgroup_folder(std::string_view group, std::string_view controller) {
  return is_unified() ? fmt::format("/sys/fs/cgroup{}", group)
                      : fmt::format("/sys/fs/cgroup/{}{}", controller, group);
}

Result<> set_frozen(std::string_view group, bool frozen) {
  if (group.size() < 2) return internal("there is no cgroup to freeze");
  const Path folder = cgroup_folder(group, "freezer");
  return is_unified() ? write_value(folder / "cgroup.freeze", frozen ? "1" : "0")
                      : write_value(folder / "freezer.state", frozen ? "FROZEN" : "THAWED");
}

}  // namespace sublet::host
