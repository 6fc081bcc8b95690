// Finds the Kubernetes pod and the container that a cgroup's path names.
#pragma once

#include "base/shape.hpp"

namespace sublet::planning {

struct CgroupOwner {
  std::optional<std::string> pod_uid;  // With dashes. For a static pod it is a hash with none.
  std::optional<std::string> container_id;
};
SUBLET_RECORD(CgroupOwner, pod_uid, container_id)

// The outermost pod counts, because a container can name the groups inside its own.
CgroupOwner owner_of_cgroup(std::string_view path);
// The path up to its container's own group; empty if it has none.
std::string_view container_cgroup(std::string_view path);

}  // namespace sublet::planning
