// Stocks the demo through the operator's API: an offer, and two customers with credit.
#pragma once

#include "cli/session.hpp"

namespace sublet::cli {

struct DemoTenant {
  std::string org;
  std::string key;
};
SUBLET_RECORD(DemoTenant, org, key)

// Each is safe to repeat. The tenants' keys are kept in `file`.
Result<std::vector<DemoTenant>> open_accounts(Api& admin, const host::Path& file);
Result<> open_offer(Api& admin, const std::string& gpu_model);

}  // namespace sublet::cli
