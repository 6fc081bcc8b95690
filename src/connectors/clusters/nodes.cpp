#include "connectors/clusters/nodes.hpp"

#include "base/text.hpp"
#include "protocol/worker_contract.hpp"

namespace sublet::connectors::kube {
namespace {

struct NodeCondition {
  std::string type, status;
};
SUBLET_RECORD(NodeCondition, type, status)

struct NodeInfo {
  std::string kubeletVersion;
};
SUBLET_RECORD(NodeInfo, kubeletVersion)

struct NodeStatus {
  TextMap allocatable;
  std::vector<NodeCondition> conditions;
  NodeInfo nodeInfo;
};
SUBLET_RECORD(NodeStatus, allocatable, conditions, nodeInfo)

struct NodeSpec {
  bool unschedulable = false;
};
SUBLET_RECORD(NodeSpec, unschedulable)

struct Node {
  Metadata metadata;
  NodeSpec spec;
  NodeStatus status;
};
SUBLET_RECORD(Node, metadata, spec, status)

Result<> allowing(ErrorKind harmless, const Result<std::string>& reply) {
  if (reply || reply.error().kind == harmless) return {};
  return std::unexpected(reply.error());
}

}  // namespace

Result<std::map<std::string, NodeSight>> workers_seen_by(Api& api) {
  namespace worker = protocol::worker;
  std::map<std::string, NodeSight> all;
  for (Node& node : TRY(api.list<Node>("/api/v1/nodes?labelSelector=" +
                                       net::percent_encode(worker::kPoolLabel)))) {
    NodeSight& seen = all[node.metadata.name];
    for (const auto& [type, status] : node.status.conditions)
      seen.is_ready |= type == "Ready" && status == "True";
    seen.is_cordoned = node.spec.unschedulable;
    const std::string& kubelet = node.status.nodeInfo.kubeletVersion;
    if (const auto version = Version::parse(kubelet.substr(kubelet.starts_with('v') ? 1 : 0)))
      seen.kubelet = *version;
    seen.gpus = text::to_integer(node.status.allocatable[worker::kGpuResource]).value_or(0);
    seen.eighths = text::to_integer(node.status.allocatable[worker::kEighthResource]).value_or(0);
  }
  return all;
}

Result<> admit_workers(Api& api) {
  const std::string rbac = "/apis/rbac.authorization.k8s.io/v1/";
  TRY(allowing(ErrorKind::conflict, api.send("POST", rbac + "clusterroles", R"({
    "metadata": {"name": "sublet:worker"},
    "rules": [{"apiGroups": ["", "discovery.k8s.io", "resource.k8s.io"], "verbs": ["list", "watch"],
               "resources": ["pods", "services", "endpoints", "namespaces", "endpointslices", "resourceslices"]}]})")));
  return allowing(ErrorKind::conflict, api.send("POST", rbac + "clusterrolebindings", R"({
    "metadata": {"name": "sublet:worker"},
    "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "sublet:worker"},
    "subjects": [{"kind": "User", "name": "sublet:worker"}]})"));
}

Result<> set_cordon(Api& api, const std::string& node, bool is_cordoned) {
  return allowing(ErrorKind::not_found,
                  api.send("PATCH", "/api/v1/nodes/" + net::percent_encode(node),
                           fmt::format(R"({{"spec": {{"unschedulable": {}}}}})", is_cordoned)));
}

Result<int64_t> evict_from(Api& api, const std::string& node, bool is_down) {
  // A tenant's webhook can make each of any number of evictions slow.
  const Duration deadline = monotonic_now() + 5s;
  int64_t left = 0;
  for (const Pod& pod : TRY(api.list<Pod>("/api/v1/pods?fieldSelector=spec.nodeName%3D" +
                                          net::percent_encode(node)))) {
    const Metadata& about = pod.metadata;
    const bool stays = std::ranges::any_of(about.ownerReferences, [](const Owner& owner) {
      return owner.kind == "DaemonSet" || owner.kind == "Node";
    });
    if (stays || pod.has_ended() || (is_down && about.deletionTimestamp)) continue;
    ++left;
    // A budget's refusal, or any other, leaves the pod for the next round.
    if (!about.deletionTimestamp && monotonic_now() < deadline)
      (void)api.send(
          "POST",
          fmt::format("/api/v1/namespaces/{}/pods/{}/eviction",
                      net::percent_encode(about.namespace_), net::percent_encode(about.name)),
          fmt::format(
              R"({{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {{"name": {}}}}})",
              json::quote(about.name)));
  }
  return left;
}

Result<> forget_node(Api& api, const std::string& node) {
  return allowing(ErrorKind::not_found,
                  api.send("DELETE", "/api/v1/nodes/" + net::percent_encode(node)));
}

}  // namespace sublet::connectors::kube
