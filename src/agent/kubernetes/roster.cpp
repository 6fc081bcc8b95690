#include "agent/kubernetes/roster.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::agent::kubernetes {
namespace {

constexpr Duration kLabelsLast = 1min;

bool is_gpu_resource(std::string_view name) {
  return name.starts_with("nvidia.com/gpu") || name.starts_with("nvidia.com/mig") ||
         name == kEighthResource || name == "gpu.nvidia.com";
}

bool is_gpu(const kube::KubeletDevice& device) {
  return is_gpu_resource(device.resource) || device.id.starts_with("GPU-") ||
         device.id.starts_with("MIG-");
}

std::string engine_of(const kube::PodSpec& spec) {
  constexpr std::pair<std::string_view, std::string_view> kSigns[] = {
      {"vllm", "vllm"},
      {"sglang", "sglang"},
      {"text-generation-", "tgi"},
      {"trtllm", "tensorrt-llm"},
      {"tensorrt-llm", "tensorrt-llm"},
      {"llama-server", "llama.cpp"},
      {"llama.cpp", "llama.cpp"}};
  for (const kube::Container& container : spec.containers) {
    const std::string words =
        text::lower(fmt::format("{} {} {}", container.image, text::join(container.command, " "),
                                text::join(container.args, " ")));
    for (const auto& [sign, engine] : kSigns) {
      if (words.contains(sign)) return std::string(engine);
    }
  }
  return "";
}

void add_containers(RosterPod& pod, const std::vector<kube::Container>& specs,
                    const std::vector<kube::ContainerStatus>& statuses, bool are_init) {
  for (const kube::Container& spec : specs) {
    RosterContainer& container = pod.containers.emplace_back(spec.name);
    container.is_privileged = spec.securityContext.privileged;
    for (const kube::Variable& variable : spec.env) {
      if (variable.name == "NVIDIA_VISIBLE_DEVICES") container.visible_devices = variable.value;
    }
    container.is_unlisted =
        are_init && (!spec.resources.claims.empty() ||
                     std::ranges::any_of(spec.resources.limits, [](const auto& limit) {
                       return is_gpu_resource(limit.first) && limit.second != "0";
                     }));
    const auto status = std::ranges::find(statuses, spec.name, &kube::ContainerStatus::name);
    if (status != statuses.end() && status->state.running)
      container.id = status->containerID.substr(status->containerID.rfind('/') + 1);
  }
}

// A static pod's cgroup has its configuration's hash. Anyone may write that annotation, but only a
// kubelet may make a mirror pod, and no real UID has that form.
std::string uid_in_cgroups(const kube::Metadata& pod) {
  const auto hash = pod.annotations.find("kubernetes.io/config.mirror");
  const bool is_mirror = hash != pod.annotations.end() && hash->second.size() == 32 &&
                         std::ranges::count(pod.ownerReferences, "Node", &kube::Owner::kind) > 0;
  return is_mirror ? hash->second : pod.uid;
}

bool is_accounted_for(const Roster& roster, const std::string& cgroup) {
  const planning::CgroupOwner owner = planning::owner_of_cgroup(cgroup);
  if (!owner.pod_uid) return true;
  const auto pod = roster.pods.find(*owner.pod_uid);
  return pod != roster.pods.end() &&
         (!owner.container_id || std::ranges::count(pod->second.containers, *owner.container_id,
                                                    &RosterContainer::id) > 0);
}

template <class T>
std::optional<std::string> trouble_in(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error().detail);
}

}  // namespace

// The namespace's label comes first, since whoever makes a pod chooses the pod's.
Result<std::string> Registrar::team_of(const kube::Metadata& pod) {
  if (access_.team_labels.empty()) return "";
  if (!namespaces_.contains(pod.namespace_))
    namespaces_[pod.namespace_] =
        TRY(api_.get<kube::Object>("/api/v1/namespaces/" + pod.namespace_)).metadata.labels;
  for (const kube::TextMap* labels :
       {&std::as_const(namespaces_).at(pod.namespace_), &pod.labels}) {
    for (const std::string& key : access_.team_labels) {
      if (labels->contains(key)) return labels->at(key);
    }
  }
  return "";
}

Result<> Registrar::read_pods(bool forgets_labels) {
  const std::string node = net::percent_encode(access_.node);
  if (forgets_labels && !access_.node_labels.empty()) {
    roster_.node_labels = TRY(api_.get<kube::Object>("/api/v1/nodes/" + node)).metadata.labels;
    std::erase_if(roster_.node_labels, [&](const auto& label) {
      return std::ranges::count(access_.node_labels, label.first) == 0;
    });
  }
  if (forgets_labels) namespaces_.clear();
  std::map<std::string, RosterPod> pods;
  decltype(ended_) ended;
  bool is_settled = true;
  // From the server's cache, which spares etcd.
  for (const kube::Pod& pod : TRY(api_.list<kube::Pod>(
           "/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName%3D" + node))) {
    if (pod.has_ended()) {
      ended.emplace(pod.metadata.namespace_, pod.metadata.name);
      continue;
    }
    is_settled &= pod.status.phase != "Pending";
    RosterPod known{pod.metadata.namespace_, pod.metadata.name, TRY(team_of(pod.metadata)),
                    engine_of(pod.spec)};
    add_containers(known, pod.spec.containers, pod.status.containerStatuses, false);
    add_containers(known, pod.spec.initContainers, pod.status.initContainerStatuses, true);
    add_containers(known, pod.spec.ephemeralContainers, pod.status.ephemeralContainerStatuses,
                   false);
    pods[uid_in_cgroups(pod.metadata)] = std::move(known);
  }
  roster_.pods = std::move(pods);
  ended_ = std::move(ended);
  TRY(read_claimed_devices());
  is_settled_ = is_settled;
  return {};
}

// A DRA driver names its devices as it likes, and publishes their UUIDs in its slices.
Result<> Registrar::read_claimed_devices() {
  const bool has_claims = std::ranges::any_of(containers_, [](const kube::KubeletContainer& each) {
    return std::ranges::any_of(each.devices,
                               [](const auto& device) { return device.pool.has_value(); });
  });
  if (!has_claims) return {};
  for (const char* version : {"v1", "v1beta2", "v1beta1"}) {
    auto slices = api_.list<kube::ResourceSlice>(
        fmt::format("/apis/resource.k8s.io/{}/resourceslices?fieldSelector=spec.nodeName%3D{}",
                    version, net::percent_encode(access_.node)));
    if (!slices && slices.error().kind == ErrorKind::not_found) continue;
    claimed_.clear();
    for (kube::ResourceSlice& slice : TRY(std::move(slices))) {
      for (kube::SliceDevice& device : slice.spec.devices) {
        device.attributes.merge(device.basic.attributes);
        for (const auto& [name, value] : device.attributes) {
          if (name == "uuid" || name.ends_with("/uuid"))
            claimed_[{slice.spec.driver, device.name, slice.spec.pool.name}] = value.string;
        }
      }
    }
    break;
  }
  return {};
}

// The kubelet stops listing the replicas of a card that is unhealthy, but its pods still share it.
void Registrar::note_offers(const std::vector<kube::KubeletDevice>& devices) {
  const auto card_of = [](const std::string& id) { return id.substr(0, id.find("::")); };
  std::set<std::string> ids, cards;
  for (const kube::KubeletDevice& device : devices) {
    if (!is_gpu(device)) continue;
    ids.insert(device.id);
    cards.insert(card_of(device.id));
  }
  std::erase_if(roster_.offered, [&](const std::string& id) {
    return !id.contains("::") || cards.contains(card_of(id));
  });
  roster_.offered.merge(ids);
}

std::vector<Grant> Registrar::grants() const {
  std::map<std::pair<std::string_view, std::string_view>, std::string> uids;
  for (const auto& [uid, pod] : roster_.pods) uids[{pod.namespace_, pod.name}] = uid;
  std::vector<Grant> all;
  for (const kube::KubeletContainer& container : containers_) {
    const std::string& uid = uids[{container.namespace_, container.pod}];
    // Before 1.34, a kubelet also lists pods that have ended, with the devices that they had.
    if (uid.empty() && ended_.contains({container.namespace_, container.pod})) continue;
    for (kube::KubeletDevice device : container.devices) {
      if (device.pool) device.id = claimed_.contains(device) ? claimed_.at(device) : "";
      if (is_gpu(device))
        all.push_back({uid, container.name, device.id, device.resource == kEighthResource,
                       container.namespace_ + "/" + container.pod});
    }
  }
  return all;
}

const Roster& Registrar::update(const std::set<std::string>& cgroups) {
  auto containers = kube::containers_of_kubelet(access_.kubelet_root);
  const auto devices = kube::devices_of_kubelet(access_.kubelet_root);
  roster_.kubelet_trouble = containers ? trouble_in(devices) : trouble_in(containers);
  if (!roster_.kubelet_trouble) {
    is_settled_ &= *containers == containers_;
    containers_ = *std::move(containers);
    note_offers(*devices);
  }
  const Duration now = monotonic_now();
  const bool is_old = !labels_read_at_ || now - *labels_read_at_ >= kLabelsLast;
  if (is_old || !is_settled_ ||
      !std::ranges::all_of(cgroups, std::bind_front(&is_accounted_for, std::cref(roster_)))) {
    is_settled_ = false;
    roster_.api_trouble = trouble_in(read_pods(is_old));
    if (is_old && !roster_.api_trouble) labels_read_at_ = now;
  }
  roster_.grants = roster_.kubelet_trouble ? std::nullopt : std::optional(grants());
  return roster_;
}

}  // namespace sublet::agent::kubernetes
