// People. Staff and tenants' people are kept apart, even when they share a mail address.
#pragma once

#include "protocol/accounts.hpp"
#include "store/tx.hpp"

namespace sublet::control::identity {

struct Totp {
  std::string sealed_secret;
  bool confirmed = false;
  int64_t last_step = 0;  // A code works once.
  std::vector<std::string> recovery_digests;
};
SUBLET_RECORD(Totp, sealed_secret, confirmed, last_step, recovery_digests)

struct User {
  static constexpr std::string_view kTable = "users";

  bool has_totp() const { return totp && totp->confirmed; }
  protocol::User view() const;

  UserId id;
  bool staff = false;
  std::string email;
  std::string name;
  std::optional<std::string> password_hash;
  std::optional<std::string> oidc_subject;
  std::optional<Totp> totp;
  std::vector<protocol::MailTopic> muted;
  bool founded_organisation = false;
  Time created_at;
};
SUBLET_RECORD(User, id, staff, email, name, password_hash, oidc_subject, totp, muted,
              founded_organisation, created_at)

// Fills in the id and the time. The address must be in its one form, and known to be theirs.
Result<User> create_user(Tx& tx, User user);
Result<User> user(Tx& tx, const UserId& id);
Result<std::optional<User>> user_by_email(Tx& tx, bool staff, std::string_view email);
Result<std::optional<User>> user_by_oidc_subject(Tx& tx, bool staff, std::string_view subject);

// Locks the user, and saves what `change` makes of them.
Result<User> change_user(Tx& tx, const UserId& id, const std::function<Result<>(User&)>& change);

}  // namespace sublet::control::identity
