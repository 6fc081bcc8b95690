// The numbers are those of the fields in k8s.io/kubelet's podresources/v1.
#include "connectors/kubernetes/kubelet.hpp"
#include "connectors/kubernetes/protobuf.hpp"

namespace sublet::connectors::kube {
namespace {

Result<std::string> ask_lister(const host::Path& root, const std::string& method) {
  return call(root / "pod-resources/kubelet.sock", "/v1.PodResourcesLister/" + method, "");
}

Result<std::vector<KubeletDevice>> devices_in(const Fields& message, uint32_t field) {
  std::vector<KubeletDevice> devices;
  for (const Fields& group : TRY(message.messages(field))) {
    for (std::string& id : group.texts(2)) devices.push_back({group.text(1), std::move(id)});
  }
  return devices;
}

}  // namespace

Result<std::vector<KubeletContainer>> containers_of_kubelet(const host::Path& root) {
  const std::string reply = TRY(ask_lister(root, "List"));
  std::vector<KubeletContainer> all;
  for (const Fields& pod : TRY(TRY(Fields::read(reply)).messages(1))) {
    for (const Fields& container : TRY(pod.messages(3))) {
      std::vector<KubeletDevice> devices = TRY(devices_in(container, 2));
      for (const Fields& claim : TRY(container.messages(5))) {
        for (const Fields& device : TRY(claim.messages(4)))
          devices.push_back({device.text(2), device.text(4), device.text(3)});
      }
      std::ranges::sort(devices);
      all.push_back({pod.text(2), pod.text(1), container.text(1), std::move(devices)});
    }
  }
  std::ranges::sort(all, {}, [](const KubeletContainer& each) {
    return std::tie(each.namespace_, each.pod, each.name);
  });
  return all;
}

Result<std::vector<KubeletDevice>> devices_of_kubelet(const host::Path& root) {
  const std::string reply = TRY(ask_lister(root, "GetAllocatableResources"));
  return devices_in(TRY(Fields::read(reply)), 1);
}

}  // namespace sublet::connectors::kube
