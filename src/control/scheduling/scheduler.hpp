// The placement that no request waits for: rescuing reservations, refilling headroom and the queue.
#pragma once

#include "control/scheduling/placer.hpp"
#include "store/database.hpp"

namespace sublet::control::scheduling {

class Scheduler {
 public:
  Scheduler(store::Database& database, const Policy& policy, Placer& placer)
      : database_(database), policy_(policy), placer_(placer) {}

  // Returns whether it changed anything.
  bool make_round();

 private:
  Result<bool> settle_doubts();
  Result<bool> rescue(const leases::Lease& leader, const std::string& doubt);

  store::Database& database_;
  const Policy& policy_;
  Placer& placer_;
  std::map<LeaseId, Time> tried_at_;  // The reservations that could not be moved.
};

}  // namespace sublet::control::scheduling
