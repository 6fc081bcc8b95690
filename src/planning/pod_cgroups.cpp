#include "planning/pod_cgroups.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::planning {
namespace {

std::optional<std::string> as_pod_uid(std::string_view text) {
  std::string uid(text), digits(text);
  std::ranges::replace(uid, '_', '-');
  std::erase_if(digits, [](char c) { return c == '-' || c == '_'; });
  const bool is_uuid =
      uid.size() == 36 && uid[8] == '-' && uid[13] == '-' && uid[18] == '-' && uid[23] == '-';
  return text::is_hex(digits, 32) && (is_uuid || uid.size() == 32) ? std::optional(uid)
                                                                   : std::nullopt;
}

// "podUID" beneath the kubelet's groups, or "kubepods-QOS-podUID.slice". A reader in a cgroup
// namespace of its own has ".." in place of the groups that it shares.
std::optional<std::string> pod_named_by(std::string_view parent, std::string_view name) {
  if (name.starts_with("pod")) {
    constexpr std::string_view kParents[] = {"kubepods", "burstable", "besteffort", ".."};
    return std::ranges::count(kParents, parent) > 0 ? as_pod_uid(name.substr(3)) : std::nullopt;
  }
  const size_t pod = name.rfind("-pod");
  if (!name.contains("kubepods") || !name.ends_with(".slice") || pod == name.npos)
    return std::nullopt;
  return as_pod_uid(name.substr(pod + 4, name.size() - pod - 10));
}

// Monitors such as "crio-conmon-ID" are not the container, and match none of these.
std::optional<std::string> container_named_by(std::string_view name) {
  if (name.ends_with(".scope")) name.remove_suffix(6);
  for (const std::string_view runtime : {"", "cri-containerd-", "crio-", "docker-", "libpod-"}) {
    if (name.starts_with(runtime) && text::is_hex(name.substr(runtime.size()), 64))
      return std::string(name.substr(runtime.size()));
  }
  return std::nullopt;
}

struct CgroupPlace {
  CgroupOwner owner;
  std::string_view container_name;  // Points into the path, if it has a container.
};

CgroupPlace place_of_cgroup(std::string_view path) {
  const std::vector<std::string_view> names = text::split(path, '/');
  CgroupPlace outside;
  for (size_t at = 0; at < names.size(); ++at) {
    // Where the kubelet's driver is systemd and the runtime's is not: "SLICE:RUNTIME:ID".
    const std::vector<std::string_view> parts = text::split(names[at], ':');
    if (parts.empty()) continue;
    if (auto pod = pod_named_by(at > 0 ? names[at - 1] : "", parts.front())) {
      const std::string_view next = at + 1 < names.size() ? names[at + 1] : "";
      const std::string_view name = parts.size() == 3 ? parts.back() : next;
      return {{std::move(pod), container_named_by(name)}, name};
    }
    if (!outside.owner.container_id)
      outside = {{.container_id = container_named_by(parts.back())}, parts.back()};
  }
  return outside;
}

}  // namespace

CgroupOwner owner_of_cgroup(std::string_view path) { return place_of_cgroup(path).owner; }

std::string_view container_cgroup(std::string_view path) {
  const CgroupPlace place = place_of_cgroup(path);
  if (!place.owner.container_id) return {};
  return {path.begin(), place.container_name.end()};
}

}  // namespace sublet::planning
