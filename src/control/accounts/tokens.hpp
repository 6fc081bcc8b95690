// One-time secrets, each standing for a record. A record's `kPurpose` keeps its secrets from
// working as any other kind. Only a hash of the secret is stored.
#pragma once

#include "base/json.hpp"
#include "store/tx.hpp"

namespace sublet::control::accounts {

std::unexpected<Error> dead_link();

namespace tokens {

Result<> put(Tx& tx, std::string_view purpose, std::string_view secret, const std::string& payload,
             Time expires_at);
Result<std::string> get(Tx& tx, std::string_view purpose, std::string_view secret);
Result<> erase(Tx& tx, std::string_view purpose, std::string_view secret);

template <class T>
Result<std::string> issue(Tx& tx, const T& record, Duration life) {
  std::string secret = tx.random().token(40);
  TRY(put(tx, T::kPurpose, secret, json::print(record), tx.now() + life));
  return secret;
}

template <class T>
Result<T> peek(Tx& tx, std::string_view secret) {
  return json::parse<T>(TRY(get(tx, T::kPurpose, secret)));
}

template <class T>
Result<T> spend(Tx& tx, std::string_view secret) {
  T record = TRY(peek<T>(tx, secret));
  TRY(erase(tx, T::kPurpose, secret));
  return record;
}

}  // namespace tokens

// Tokens, sessions and invitations.
Result<> forget_expired(Tx& tx);

}  // namespace sublet::control::accounts
