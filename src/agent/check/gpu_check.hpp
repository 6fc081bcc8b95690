// `sublet gpu-check`: tries each isolation class on an idle GPU, and records which may be sold.
#pragma once

#include "agent/doctor.hpp"

namespace sublet::agent {

struct CheckRequest {
  // With none, every class, and the trials that only inform as well.
  std::vector<protocol::Isolation> classes;
  std::optional<std::string> gpu;  // A number or a UUID.
  host::Path toolkit = "/usr/local/cuda/lib64";
  std::function<void(const Finding&)> on_finding;
};

struct GpuCheck {
  Survey survey;
  std::vector<Finding> findings;
  std::vector<protocol::ClassStatus> classes;
  std::vector<Activity> answers;  // What NVML said while the card was loaded.
};
SUBLET_RECORD(GpuCheck, survey, findings, classes, answers)

// Works beside a running agent: it takes only a GPU that no pod holds, and keeps it off sale.
Result<GpuCheck> check_gpus(const Settings& settings, const CheckRequest& request);

}  // namespace sublet::agent
