// The repair work that no report sets off: deadlines, silent nodes, replacements, rollouts and the
// validation of idle GPUs. What it remembers between rounds only paces it.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::repair {

class Mechanic {
 public:
  Mechanic(store::Database& database, const Policy& policy, Time started_at)
      : database_(database), policy_(policy), started_at_(started_at) {}

  // Returns whether it changed anything. What fails is logged, and is tried again.
  bool make_round();

 private:
  Result<bool> tend_due_repairs();
  Result<bool> write_up_silent_nodes();
  Result<bool> replace_leases();
  Result<bool> validate_idle_gpus();

  struct Attempts {
    Time first;
    Time next;
  };

  store::Database& database_;
  const Policy& policy_;
  Time started_at_;
  Time next_routine_;
  std::optional<std::pair<bool, std::optional<Time>>> breaker_;  // As it was in the last round.
  std::map<LeaseId, Attempts> attempts_;
};

}  // namespace sublet::control::repair
