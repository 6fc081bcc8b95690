// Delivers webhooks. Several threads may share one, and no owner ever has more than one of them, so
// that a slow receiver holds up only its own organisation.
#pragma once

#include <mutex>
#include <set>
#include <stop_token>
#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::notifications {

class Courier {
 public:
  Courier(store::Database& database, const Policy& policy, const crypto::Sealer& sealer)
      : database_(database), policy_(policy), sealer_(sealer) {}

  // Makes one attempt that is due, and returns whether there was one.
  Result<bool> deliver_next(const std::stop_token& stop = {});

 private:
  Result<> deliver_for(const std::string& owner, const std::stop_token& stop);

  store::Database& database_;
  const Policy& policy_;
  const crypto::Sealer& sealer_;
  std::mutex mutex_;
  std::set<std::string> busy_owners_;
};

}  // namespace sublet::control::notifications
