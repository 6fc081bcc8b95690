#include "control/servers/presence.hpp"

namespace sublet::control::servers {

Presence::Presence(store::Database& database, const Clock& clock, Server self)
    : database_(database),
      clock_(clock),
      self_(std::move(self)),
      lead_(database, fence_for(Duty::lead)),
      clusters_(database, fence_for(Duty::clusters)) {}

store::Database::Fence Presence::fence_for(Duty duty) const {
  return [this, duty](Tx& tx, store::Access access) -> Result<> {
    if (has(duty)) return check_duty(tx, access, self_, duty);
    return fail(ErrorKind::unavailable, "duty_lost", "this server does not have the duty `{}`",
                name_of(duty));
  };
}

Result<> Presence::sign_in() {
  TRY(database_.write([&](Tx& tx) { return servers::sign_in(tx, self_); }));
  return beat();
}

Result<> Presence::beat() {
  Time lapses_at;
  std::set<Duty> held = TRY(database_.write([&](Tx& tx) {
    // No other server can have the same SQLite file.
    const bool is_alone = tx.connection().dialect() == store::Dialect::sqlite;
    lapses_at = is_alone ? Time::max() : tx.now() + kSilentAfter - kBeatEvery;
    return servers::beat(tx, self_);
  }));
  const std::scoped_lock lock(mutex_);
  held_ = std::move(held);
  lead_lapses_at_ = lapses_at;
  return {};
}

Result<> Presence::sign_out() {
  return database_.write([&](Tx& tx) { return servers::sign_out(tx, self_); });
}

bool Presence::has(Duty duty) const {
  const std::scoped_lock lock(mutex_);
  return held_.contains(duty) && (duty != Duty::lead || clock_.now() < lead_lapses_at_);
}

}  // namespace sublet::control::servers
