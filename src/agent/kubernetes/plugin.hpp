// Offers a node's GPUs to its kubelet: some whole, and the others in eighths under the shim.
#pragma once

#include "agent/kubernetes/roster.hpp"
#include "agent/settings.hpp"

namespace sublet::agent::kubernetes {

struct PluginSettings {
  Settings agent;  // Only `data`, `gpus` and `health`. The host has `data` at the same path.
  ClusterAccess cluster;
  host::Path host_driver_root;      // Where the host has what is at `gpus.driver_root` here.
  std::vector<std::string> shared;  // Cards' numbers or UUIDs, or "all".
  std::string resource = protocol::worker::kGpuResource;
};

Result<> run_plugin(const PluginSettings& settings, const std::stop_token& stop);

}  // namespace sublet::agent::kubernetes
