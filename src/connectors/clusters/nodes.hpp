// What a managed cluster's keeper asks of its API server.
#pragma once

#include "connectors/kubernetes/api.hpp"

namespace sublet::connectors::kube {

struct NodeSight {
  bool is_ready = false;
  bool is_cordoned = false;
  std::optional<Version> kubelet;
  int64_t gpus = 0, eighths = 0;  // The healthy ones.
};

// Those that carry a pool's label, by name.
Result<std::map<std::string, NodeSight>> workers_seen_by(Api& api);
// Lets workers' DNS and device plugins read what they need. Safe to repeat, as are the others.
Result<> admit_workers(Api& api);
Result<> set_cordon(Api& api, const std::string& node, bool is_cordoned);
// Asks its pods to leave, as their disruption budgets allow, and returns how many are left. A node
// that is down cannot confirm that one has gone, so there it is enough that it was told to.
Result<int64_t> evict_from(Api& api, const std::string& node, bool is_down);
Result<> forget_node(Api& api, const std::string& node);

}  // namespace sublet::connectors::kube
