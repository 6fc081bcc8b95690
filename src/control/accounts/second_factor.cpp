#include "control/accounts/second_factor.hpp"

#include <algorithm>
#include "base/passwords.hpp"
#include "base/text.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/outbox.hpp"
#include "net/http.hpp"

namespace sublet::control::accounts {
namespace {

using identity::Totp;
using identity::User;

constexpr identity::Throttle kCodeGuesses{"wrong codes", 10, 1h};
constexpr int kRecoveryCodes = 10;

std::string plain(std::string_view typed) {
  std::string code = text::lower(typed);
  std::erase_if(code, [](char c) { return !text::is_word({&c, 1}); });
  return code;
}

std::unexpected<Error> wrong_code() {
  return fail(
      ErrorKind::invalid, "wrong_code",
      "code: it is wrong or has been used; wait for the next, and check your device's clock");
}

std::unexpected<Error> not_set_up() {
  return fail(ErrorKind::conflict, "wrong_state", "two-step sign-in is not set up");
}

// One step either way allows for the device's clock.
Result<> spend(Totp& totp, const crypto::Sealer& sealer, const std::string& code, Time now) {
  if (std::erase(totp.recovery_digests, crypto::sha256_hex(code)) > 0) return {};
  const std::string secret = TRY(sealer.open(totp.sealed_secret));
  const int64_t current = now.time_since_epoch() / crypto::kTotpStep;
  for (int64_t step = std::max(current - 1, totp.last_step + 1); step <= current + 1; ++step) {
    if (!crypto::is_same_secret(code, crypto::totp_code(secret, step))) continue;
    totp.last_step = step;
    return {};
  }
  return wrong_code();
}

}  // namespace

Result<protocol::TotpSecret> begin_totp(Tx& tx, const crypto::Sealer& sealer, const UserId& user,
                                        std::string_view issuer) {
  const std::string secret = tx.random().bytes(20);
  const User changed = TRY(identity::change_user(tx, user, [&](User& each) -> Result<> {
    if (each.has_totp())
      return fail(ErrorKind::conflict, "wrong_state",
                  "two-step sign-in is already on; turn it off first");
    each.totp = Totp{sealer.seal(secret, tx.random())};
    return {};
  }));
  const std::string digits = crypto::to_base32(secret);
  return protocol::TotpSecret{
      digits, fmt::format("otpauth://totp/{0}:{1}?secret={2}&issuer={0}",
                          net::percent_encode(issuer), net::percent_encode(changed.email), digits)};
}

Result<protocol::RecoveryCodes> confirm_totp(Tx& tx, const crypto::Sealer& sealer,
                                             const UserId& user, std::string_view code) {
  TRY(identity::change_user(tx, user, [&](User& each) -> Result<> {
    if (!each.totp || each.totp->confirmed)
      return fail(ErrorKind::conflict, "wrong_state", "there is no new secret to confirm");
    each.totp->confirmed = true;
    return spend(*each.totp, sealer, plain(code), tx.now());
  }));
  return renew_recovery_codes(tx, user);
}

Result<> spend_code(store::Database& database, const crypto::Sealer& sealer, const UserId& user,
                    std::string_view code) {
  TRY(database.write([&](Tx& tx) { return kCodeGuesses.take(tx, user.text()); }));
  return database.write([&](Tx& tx) -> Result<> {
    TRY(identity::change_user(tx, user, [&](User& each) -> Result<> {
      return each.has_totp() ? spend(*each.totp, sealer, plain(code), tx.now()) : not_set_up();
    }));
    return kCodeGuesses.give_back(tx, user.text());
  });
}

Result<protocol::RecoveryCodes> renew_recovery_codes(Tx& tx, const UserId& user) {
  protocol::RecoveryCodes made;
  TRY(identity::change_user(tx, user, [&](User& each) -> Result<> {
    if (!each.has_totp()) return not_set_up();
    each.totp->recovery_digests.clear();
    // 80 random bits each, so a fast hash is enough.
    for (int count = 0; count < kRecoveryCodes; ++count) {
      made.codes.push_back(tx.random().token(8) + "-" + tx.random().token(8));
      each.totp->recovery_digests.push_back(crypto::sha256_hex(plain(made.codes.back())));
    }
    return {};
  }));
  return made;
}

Result<User> remove_totp(Tx& tx, const UserId& user) {
  User changed = TRY(identity::change_user(tx, user, [](User& each) -> Result<> {
    if (!each.has_totp()) return not_set_up();
    each.totp.reset();
    return {};
  }));
  TRY(notifications::queue_mail(
      tx, changed.email,
      {"Two-step sign-in was turned off",
       {"Signing in to your account no longer needs a code.",
        "If you did not ask for this, change your password and turn it on again."},
       "Open your profile",
       "/profile",
       changed.staff}));
  return changed;
}

}  // namespace sublet::control::accounts
