// A node's pods and the GPUs that each was given, joined from the kubelet and the API server.
#pragma once

#include <set>

#include "connectors/kubernetes/api.hpp"
#include "connectors/kubernetes/kubelet.hpp"
#include "protocol/worker_contract.hpp"

namespace sublet::agent::kubernetes {

namespace kube = connectors::kube;

using protocol::worker::kEighthResource;

struct RosterContainer {
  std::string name;
  std::string id;  // Empty unless it runs.
  bool is_privileged = false;
  std::string visible_devices;  // As its pod's spec sets NVIDIA_VISIBLE_DEVICES.
  bool is_unlisted = false;     // An init container that asks for a GPU. The kubelet omits those.
};

struct RosterPod {
  std::string namespace_, name, team;
  std::string engine;  // A server that reserves its memory as it starts, such as "vllm".
  std::vector<RosterContainer> containers;
};

struct Grant {
  std::string pod;  // Its key in `pods`; empty if the API server has not told of it.
  std::string container;
  std::string device;  // As `planning::card_named` takes it; empty if that is not known.
  bool is_eighth = false;
  std::string holder;  // "NAMESPACE/POD", which the kubelet gives in any case.
};

struct Roster {
  std::map<std::string, RosterPod> pods;     // By the UID that is in their cgroups' names.
  std::optional<std::vector<Grant>> grants;  // Null while the kubelet does not answer.
  std::set<std::string> offered;             // The ids of devices, held or not.
  kube::TextMap node_labels;
  std::optional<std::string> kubelet_trouble, api_trouble;
};

struct ClusterAccess {
  std::string node;
  host::Path kubelet_root = "/var/lib/kubelet";
  net::ClientSettings api;
  host::Path token_file;
  std::vector<std::string> team_labels;  // With none, no namespace is read.
  std::vector<std::string> node_labels;  // With none, the node is not read.
};

class Registrar {
 public:
  explicit Registrar(ClusterAccess access)
      : access_(std::move(access)), api_(access_.api, access_.token_file) {}

  // Asks the API server only if something has changed, one of `cgroups` is new, or a minute has
  // passed. While that does not answer, the pods that it has told of stay known.
  const Roster& update(const std::set<std::string>& cgroups);

 private:
  Result<> read_pods(bool forgets_labels);
  Result<> read_claimed_devices();
  Result<std::string> team_of(const kube::Metadata& pod);
  void note_offers(const std::vector<kube::KubeletDevice>& devices);
  std::vector<Grant> grants() const;

  ClusterAccess access_;
  kube::Api api_;
  Roster roster_;
  std::vector<kube::KubeletContainer> containers_;
  std::map<kube::KubeletDevice, std::string> claimed_;  // The UUIDs of DRA's devices.
  std::map<std::string, kube::TextMap> namespaces_;
  std::set<std::pair<std::string, std::string>> ended_;  // Pods, by namespace and name.
  std::optional<Duration> labels_read_at_;
  bool is_settled_ = false;
};

}  // namespace sublet::agent::kubernetes
