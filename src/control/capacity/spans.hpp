// The record of what each eighth of each GPU was doing, from one change to the next.
#pragma once

#include "control/fleet/nodes.hpp"
#include "control/leases/lease.hpp"
#include "protocol/capacity.hpp"

namespace sublet::control::capacity {

// The end of a span that is still going on.
constexpr Time kOpen{Duration(INT64_MAX)};
// Written out, since the index of these is not used for a parameter.
constexpr std::string_view kOpenSpans = "ended_at = 9223372036854775807";

struct Span {
  static constexpr std::string_view kTable = "gpu_spans";

  auto facts() const { return std::tie(gpu, region, gpu_model, gpu_use, eighths, lease); }

  std::string id;
  NodeId node;
  std::string gpu;
  std::string region;
  std::string gpu_model;
  protocol::CapacityUse gpu_use{};
  int64_t eighths = 0;
  std::optional<OrgId> org;
  std::optional<ProjectId> project;
  std::optional<LeaseId> lease;
  Time began_at;
  Time ended_at = kOpen;
  bool supplied = false;  // Its node is a third party's.
};
SUBLET_RECORD(Span, id, node, gpu, region, gpu_model, gpu_use, eighths, org, project, lease,
              began_at, ended_at, supplied)

// Looks at the node, starts a span for whatever has changed, and files its room. Takes its lock.
// `since` dates a change that is only noticed afterwards.
Result<> observe(Tx& tx, const Policy& policy, const NodeId& node,
                 std::optional<Time> since = std::nullopt);

}  // namespace sublet::control::capacity
