// Wipes what is left of a pod once its container is gone, and writes down what was done.
#pragma once

#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"

namespace sublet::agent {

// `torn_down` is how the removal of its container went. Each step is tried only if those before it
// were done, and the first error is returned.
Result<> erase_pod(const Workshop& shop, const PodRecord& record, const Result<>& torn_down,
                   std::vector<protocol::Erasure>& erasures);
protocol::Erasure gpu_erasure(const PodRecord& record, const std::string& gpu, bool is_empty);

}  // namespace sublet::agent
