#include "control/identity/users.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {

protocol::User User::view() const {
  return {id,         email,
          name,       password_hash.has_value(),
          has_totp(), totp ? std::ssize(totp->recovery_digests) : 0,
          muted,      created_at};
}

Result<User> create_user(Tx& tx, User user) {
  user.id = tx.new_id<UserId>();
  user.name = std::string(text::trim(user.name));
  user.created_at = tx.now();
  TRY(about("name", check_label(user.name)));
  TRY(tx.insert(user));
  return user;
}

Result<User> user(Tx& tx, const UserId& id) {
  auto found = TRY(tx.find<User>("WHERE id = ?", id));
  if (!found) return not_found("there is no user {}", id);
  return *std::move(found);
}

Result<std::optional<User>> user_by_email(Tx& tx, bool staff, std::string_view email) {
  return tx.find<User>("WHERE staff = ? AND email = ?", staff, email);
}

Result<std::optional<User>> user_by_oidc_subject(Tx& tx, bool staff, std::string_view subject) {
  return tx.find<User>("WHERE staff = ? AND oidc_subject = ?", staff, subject);
}

Result<User> change_user(Tx& tx, const UserId& id, const std::function<Result<>(User&)>& change) {
  TRY(tx.lock(User::kTable, id.text()));
  User changed = TRY(user(tx, id));
  TRY(change(changed));
  TRY(about("name", check_label(changed.name)));
  TRY(tx.update(changed));
  return changed;
}

}  // namespace sublet::control::identity
