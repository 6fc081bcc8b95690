// The exporter's metrics. docs/kubernetes.md lists them, and `sublet chargeback` reads them back.
#pragma once

#include "agent/kubernetes/audit.hpp"
#include "base/exposition.hpp"

namespace sublet::agent::kubernetes {

void add_gauges(Exposition& page, const std::string& node_name, const NodeSample& node,
                const Roster& roster, const NodeTally& tally, const std::set<Trespass>& trespasses);

}  // namespace sublet::agent::kubernetes
