#include "control/identity/throttles.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

struct Count {
  static constexpr std::string_view kTable = "throttles";

  std::string id;
  int64_t used = 0;
  Time expires_at;
};
SUBLET_RECORD(Count, id, used, expires_at)

std::string id_of(const Throttle& throttle, std::string_view subject) {
  return crypto::sha256_hex(fmt::format("{}\n{}", throttle.what, subject));
}

}  // namespace

Result<> Throttle::take(Tx& tx, std::string_view subject) const {
  const std::string id = id_of(*this, subject);
  TRY(tx.execute("DELETE FROM throttles WHERE id = ? AND expires_at <= ?", id, tx.now()));
  TRY(
      tx.execute("INSERT INTO throttles (id, used, expires_at) VALUES (?, 1, ?) ON CONFLICT (id) "
                 "DO UPDATE SET used = throttles.used + 1",
                 id, tx.now() + window));
  const Count count = *TRY(tx.find<Count>("WHERE id = ?", id));
  if (count.used <= most) return {};
  return fail(
      ErrorKind::rate_limited, "too_many_attempts", "there have been too many {}; try again in {}",
      what,
      text::count_of(std::chrono::ceil<std::chrono::minutes>(count.expires_at - tx.now()).count(),
                     "minute"));
}

Result<> Throttle::give_back(Tx& tx, std::string_view subject) const {
  TRY(tx.execute("UPDATE throttles SET used = used - 1 WHERE id = ? AND used > 0",
                 id_of(*this, subject)));
  return {};
}

Result<> Throttle::clear(Tx& tx, std::string_view subject) const {
  TRY(tx.execute("DELETE FROM throttles WHERE id = ?", id_of(*this, subject)));
  return {};
}

Result<> forget_old_attempts(Tx& tx) {
  TRY(tx.execute("DELETE FROM throttles WHERE expires_at <= ?", tx.now()));
  return {};
}

}  // namespace sublet::control::identity
