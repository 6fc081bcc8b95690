// The market's work that no request waits for: the shelf's own wares, resales, scores, and
// suppliers that have gone.
#pragma once

#include "control/market/matching.hpp"

namespace sublet::control::market {

class Clerk {
 public:
  Clerk(store::Database& database, Counter counter, Time started_at)
      : database_(database), counter_(counter), started_at_(started_at) {}

  // What fails is logged, and is tried again.
  void make_round();

 private:
  Result<> shelve_own_wares();
  Result<> shelve_resales();
  Result<> look_after_the_stranded();
  Result<> look_after(const leases::Lease& lease, Time now);
  Result<> write_off_the_gone();

  store::Database& database_;
  Counter counter_;
  Time started_at_;
};

}  // namespace sublet::control::market
