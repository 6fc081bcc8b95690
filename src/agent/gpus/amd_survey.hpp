// One look at AMD's cards, through AMD SMI. A node has one vendor's.
#pragma once

#include "agent/gpus/survey.hpp"

namespace sublet::agent {

// Whether the kernel's driver has any. NVIDIA's, if it is there too, comes first.
bool has_amd_gpus(const host::Path& driver_root);
// Like `survey_here`, it is for a child that can be killed.
Result<Survey> survey_amd(const host::Path& driver_root);

}  // namespace sublet::agent
