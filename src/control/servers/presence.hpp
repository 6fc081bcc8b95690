// This server's place on the roll, and the duties that it has now.
#pragma once

#include <mutex>

#include "control/servers/roll.hpp"
#include "store/database.hpp"

namespace sublet::control::servers {

class Presence {
 public:
  Presence(store::Database& database, const Clock& clock, Server self);
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;

  Result<> sign_in();
  // Call it each `kBeatEvery`, from one thread. A `conflict` means that the server must stop.
  Result<> beat();
  Result<> sign_out();

  // These two are safe from any thread. The lead lapses when another could have taken it.
  bool has(Duty duty) const;
  // Its transactions fail unless the duty is this server's.
  store::Database& database_for(Duty duty) { return duty == Duty::lead ? lead_ : clusters_; }

 private:
  store::Database::Fence fence_for(Duty duty) const;

  store::Database& database_;
  const Clock& clock_;
  const Server self_;
  store::Database lead_, clusters_;
  mutable std::mutex mutex_;
  std::set<Duty> held_;
  Time lead_lapses_at_;
};

}  // namespace sublet::control::servers
