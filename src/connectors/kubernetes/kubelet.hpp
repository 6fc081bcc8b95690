// The kubelet's two services for devices: who holds which, and the offering of them.
#pragma once

#include "connectors/kubernetes/grpc.hpp"

namespace sublet::connectors::kube {

struct KubeletDevice {
  auto operator<=>(const KubeletDevice&) const = default;

  std::string resource;             // Such as "nvidia.com/gpu"; or a DRA driver's name.
  std::string id;                   // With DRA, the device's name in its pool.
  std::optional<std::string> pool;  // Only with DRA.
};

struct KubeletContainer {
  bool operator==(const KubeletContainer&) const = default;

  std::string namespace_, pod, name;
  std::vector<KubeletDevice> devices;
};

// `root` is the kubelet's folder, usually /var/lib/kubelet.
Result<std::vector<KubeletContainer>> containers_of_kubelet(const host::Path& root);
// Those that plugins offer and call healthy, held or not.
Result<std::vector<KubeletDevice>> devices_of_kubelet(const host::Path& root);

struct OfferedDevice {
  std::string id;
  bool is_healthy = false;
  int numa_node = -1;
};

struct ContainerFile {
  std::string in_container, on_host;
  bool is_writable = false;
};

struct ContainerEdits {
  std::map<std::string, std::string> environment;
  std::vector<ContainerFile> mounts, devices;
};

using DeviceIds = std::vector<std::string>;

struct DevicePlugin {
  std::string resource;
  std::function<std::vector<OfferedDevice>()> list;
  std::function<DeviceIds(const DeviceIds& free, const DeviceIds& needed, size_t count)> prefer;
  std::function<Result<ContainerEdits>(const DeviceIds&)> allocate;
};

// Keeps a plugin known to the kubelet, which forgets them all and removes their sockets as it
// starts.
class PluginRegistration {
 public:
  PluginRegistration(const host::Path& root, DevicePlugin plugin);

  // Call it every second or so. Returns whether it had to register.
  Result<bool> renew();

 private:
  host::Path kubelet_, socket_;
  DevicePlugin plugin_;
  std::optional<std::filesystem::file_time_type> registered_with_;
  std::jthread server_;
};

}  // namespace sublet::connectors::kube
