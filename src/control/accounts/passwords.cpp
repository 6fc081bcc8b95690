#include "control/accounts/passwords.hpp"

#include "base/addresses.hpp"
#include "base/passwords.hpp"
#include "control/accounts/tokens.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/outbox.hpp"

namespace sublet::control::accounts {
namespace {

using identity::Throttle;
using identity::User;

// The tightest limit is for one account from one address, so a stranger cannot cheaply lock it.
constexpr Throttle kGuesses{"wrong passwords", 5, 15min};
constexpr Throttle kGuessesAtAccount{"wrong passwords for this account", 50, 1h};
constexpr Throttle kGuessesFromNetwork{"wrong passwords from your address", 50, 15min};
constexpr Throttle kHashes{"sign-ins from your address", 300, 15min};
constexpr Throttle kMailsAsked{"requests for mail from your address", 20, 1h};
constexpr Throttle kMailsReceived{"requests for mail to this address", 5, 1h};

struct Reset {
  static constexpr std::string_view kPurpose = "reset";

  UserId user;
  std::string old_hash_digest;  // So that any change of password ends every link.
};
SUBLET_RECORD(Reset, user, old_hash_digest)

std::string digest_of(const User& user) {
  return crypto::sha256_hex(user.password_hash.value_or(""));
}

}  // namespace

Result<> check_new_password(std::string_view password) {
  if (password.size() >= 10 && password.size() <= 256) return {};
  return invalid("password: use at least 10 characters, and at most 256 bytes");
}

Result<std::string> hash_new_password(std::string_view password) {
  TRY(check_new_password(password));
  return crypto::hash_password(password);
}

std::string account_of(bool staff, std::string_view email) {
  return fmt::format("{} {}", staff, email);
}

Result<> check_password(store::Database& database, const Client& client, std::string_view account,
                        const std::optional<std::string>& hash, std::string_view password) {
  const std::string pair = fmt::format("{} {}", account, client.network);
  // Counted first, so that guesses sent together cannot all slip under the limit.
  TRY(database.write([&](Tx& tx) -> Result<> {
    TRY(kHashes.take(tx, client.network));
    TRY(kGuesses.take(tx, pair));
    TRY(kGuessesAtAccount.take(tx, account));
    return kGuessesFromNetwork.take(tx, client.network);
  }));
  const Result<bool> is_right = crypto::is_password(password, hash);
  if (is_right == false) {
    return fail(ErrorKind::invalid, "wrong_password",
                "password: the mail address or the password is wrong");
  }
  // One that could not be checked is no guess either.
  TRY(database.write([&](Tx& tx) -> Result<> {
    TRY(is_right ? kGuesses.clear(tx, pair) : kGuesses.give_back(tx, pair));
    TRY(kGuessesAtAccount.give_back(tx, account));
    return kGuessesFromNetwork.give_back(tx, client.network);
  }));
  TRY(is_right);
  return {};
}

Result<> check_current_password(store::Database& database, const Client& client, const User& user,
                                const std::optional<std::string>& password) {
  if (!user.password_hash) return {};
  Result<> checked = check_password(database, client, account_of(user.staff, user.email),
                                    user.password_hash, password.value_or(""));
  if (!checked && checked.error().code == "wrong_password")
    checked.error().detail = "current_password: this is not your password";
  return checked;
}

Result<User> set_password(Tx& tx, const UserId& user, const std::string& hash,
                          const std::optional<SessionId>& kept) {
  User changed = TRY(identity::change_user(tx, user, [&](User& each) -> Result<> {
    each.password_hash = hash;
    return {};
  }));
  TRY(sign_out_elsewhere(tx, user, kept));
  TRY(notifications::queue_mail(
      tx, changed.email,
      {"Your password was changed",
       {"Your password was changed, and your other browsers and command lines were signed out.",
        "If this was not you, reset it now."},
       "Sign in",
       "/sign-in",
       changed.staff}));
  return changed;
}

Result<> throttle_mail(Tx& tx, const Client& client, std::string_view recipient) {
  TRY(kMailsAsked.take(tx, client.network));
  return kMailsReceived.take(tx, recipient);
}

Result<> request_reset(Tx& tx, const crypto::Sealer& sealer, const Client& client, bool staff,
                       std::string_view typed_email) {
  const std::string email = TRY(about("email", mail_address(typed_email)));
  TRY(throttle_mail(tx, client, account_of(staff, email)));
  const auto user = TRY(identity::user_by_email(tx, staff, email));
  // A password would let someone who signs in at a provider outstay their account there.
  if (!user || !user->password_hash) return {};
  const std::string token = TRY(tokens::issue(tx, Reset{user->id, digest_of(*user)}, 1h));
  TRY(notifications::queue_mail(
      tx, email,
      {"Reset your password",
       {"Someone asked to reset your password. The link works once, for an hour.",
        "If it was not you, do nothing."},
       "Choose a new password",
       "/reset",
       staff,
       sealer.seal(token, tx.random())}));
  return {};
}

Result<User> user_to_reset(Tx& tx, bool staff, std::string_view token) {
  const Reset reset = TRY(tokens::peek<Reset>(tx, token));
  User user = TRY(identity::user(tx, reset.user));
  if (user.staff != staff || digest_of(user) != reset.old_hash_digest) return dead_link();
  return user;
}

Result<> complete_reset(Tx& tx, const Client& client, bool staff, std::string_view token,
                        const std::string& hash) {
  const User user = TRY(user_to_reset(tx, staff, token));
  TRY(tokens::spend<Reset>(tx, token));
  TRY(set_password(tx, user.id, hash, std::nullopt));
  const std::string account = account_of(staff, user.email);
  TRY(kGuesses.clear(tx, fmt::format("{} {}", account, client.network)));
  return kGuessesAtAccount.clear(tx, account);
}

}  // namespace sublet::control::accounts
