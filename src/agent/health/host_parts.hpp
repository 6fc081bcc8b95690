// The node's NICs, InfiniBand ports and NVMe drives.
#pragma once

#include "agent/health/bests.hpp"
#include "agent/health/fault_log.hpp"

namespace sublet::agent {

struct HostPart {
  protocol::Component component{};
  std::string name;
  int64_t level = 0;  // A link's Mb/s, 1 for a part that works and has no speed, or else 0.
  std::optional<std::string> complaint;
};
SUBLET_RECORD(HostPart, component, name, level, complaint)

// Only `sublet host-probe` should call it, because a sick device can hang a read.
std::vector<HostPart> read_host_parts(const host::Path& root);

// A part has a fault if it complains, or does less than it has done.
std::vector<FaultLog::Condition> conditions_of(std::vector<HostPart> parts, Bests& bests,
                                               Duration patience);

}  // namespace sublet::agent
