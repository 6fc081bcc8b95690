// Does the work that has fallen due. All that it knows is in the database.
#pragma once

#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::lifecycle {

class Reconciler {
 public:
  Reconciler(store::Database& database, const Policy& policy, Time started_at)
      : database_(database), policy_(policy), started_at_(started_at) {}

  // Steps a batch of due leases, each in its own transaction. Returns how many there were.
  Result<size_t> step_due_leases();
  Result<> notice_silent_nodes();
  // Of one node, which is left alone if it has reported lately.
  Result<> notice_silence_of(const NodeId& node);

 private:
  store::Database& database_;
  const Policy& policy_;
  Time started_at_;
};

}  // namespace sublet::control::lifecycle
