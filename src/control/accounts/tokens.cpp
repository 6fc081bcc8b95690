#include "control/accounts/tokens.hpp"

#include "base/text.hpp"

namespace sublet::control::accounts {
namespace {

std::string id_of(std::string_view purpose, std::string_view secret) {
  return crypto::sha256_hex(fmt::format("{}\n{}", purpose, text::trim(secret)));
}

}  // namespace

std::unexpected<Error> dead_link() {
  return fail(ErrorKind::invalid, "dead_link",
              "this link has expired, has been used, or was not copied whole; ask for a new one");
}

Result<> tokens::put(Tx& tx, std::string_view purpose, std::string_view secret,
                     const std::string& payload, Time expires_at) {
  TRY(tx.execute("INSERT INTO tokens (id, payload, expires_at) VALUES (?, ?, ?)",
                 id_of(purpose, secret), payload, expires_at));
  return {};
}

Result<std::string> tokens::get(Tx& tx, std::string_view purpose, std::string_view secret) {
  auto found =
      TRY(tx.select<std::string>("SELECT payload FROM tokens WHERE id = ? AND expires_at > ?",
                                 id_of(purpose, secret), tx.now()));
  if (found.empty()) return dead_link();
  return std::move(found.front());
}

Result<> tokens::erase(Tx& tx, std::string_view purpose, std::string_view secret) {
  if (TRY(tx.execute("DELETE FROM tokens WHERE id = ?", id_of(purpose, secret))) == 0)
    return dead_link();
  return {};
}

Result<> forget_expired(Tx& tx) {
  for (const char* table : {"tokens", "sessions", "invitations"}) {
    TRY(tx.execute(fmt::format("DELETE FROM {} WHERE expires_at <= ?", table), tx.now()));
  }
  return {};
}

}  // namespace sublet::control::accounts
