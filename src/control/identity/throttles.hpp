// Counts attempts in the database, so that limits outlast a restart.
#pragma once

#include "store/tx.hpp"

namespace sublet::control::identity {

struct Throttle {
  // Counts one attempt, and fails with `too_many_attempts` once the window has had its most.
  Result<> take(Tx& tx, std::string_view subject) const;
  // Takes back one attempt, or all of them.
  Result<> give_back(Tx& tx, std::string_view subject) const;
  Result<> clear(Tx& tx, std::string_view subject) const;

  std::string_view what;  // Names the counter, and completes "too many ...".
  int most;
  Duration window;
};

Result<> forget_old_attempts(Tx& tx);

}  // namespace sublet::control::identity
