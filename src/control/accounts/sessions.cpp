#include "control/accounts/sessions.hpp"

#include <algorithm>
#include "control/identity/api_keys.hpp"

namespace sublet::control::accounts {
namespace {

constexpr int kMostSessions = 50;

Duration life_of(const Session& session, const identity::User& user) {
  if (session.needs_code) return 10min;
  return user.staff ? 12h : 14 * 24h;
}

}  // namespace

std::string Session::csrf_token() const {
  return crypto::to_hex(crypto::hmac_sha256(digest, "csrf " + org.value_or(OrgId()).text()));
}

Result<NewSession> open_session(Tx& tx, const identity::User& user, const Client& client,
                                Proof proof) {
  TRY(tx.lock(identity::User::kTable, user.id.text()));
  const identity::User current = TRY(identity::user(tx, user.id));
  if (current.password_hash != user.password_hash)
    return fail(ErrorKind::invalid, "wrong_password", "password: it has just been changed");
  const auto memberships = TRY(identity::memberships(tx, user.id));
  if (user.staff && memberships.empty()) {
    return fail(ErrorKind::forbidden, "not_permitted",
                "you are no longer on the staff; ask an admin for an invitation");
  }
  const std::string cookie = tx.random().token(48);
  Session session{.id = tx.new_id<SessionId>(),
                  .digest = crypto::sha256_hex(cookie),
                  .user_id = user.id,
                  .org = memberships.empty() ? std::nullopt : memberships.front().org,
                  .needs_code = current.has_totp() && proof == Proof::first_factor,
                  .address = client.address,
                  .browser = text::printable(client.browser),
                  .created_at = tx.now()};
  session.expires_at = tx.now() + life_of(session, user);
  TRY(tx.execute(
      "DELETE FROM sessions WHERE user_id = ? AND needs_code = ? AND id NOT IN "
      "(SELECT id FROM sessions WHERE user_id = ? AND needs_code = ? ORDER BY id DESC LIMIT ?)",
      user.id, session.needs_code, user.id, session.needs_code, kMostSessions - 1));
  TRY(tx.insert(session));
  return NewSession{session, cookie};
}

Result<std::optional<Session>> session_by_cookie(Tx& tx, std::string_view cookie) {
  return tx.find<Session>("WHERE digest = ? AND expires_at > ?", crypto::sha256_hex(cookie),
                          tx.now());
}

Result<std::optional<Session>> session_by_id(Tx& tx, std::string_view id) {
  return tx.find<Session>("WHERE id = ? AND expires_at > ?", id, tx.now());
}

Result<std::vector<Session>> sessions_of(Tx& tx, const UserId& user) {
  return tx.all<Session>("WHERE user_id = ? AND needs_code = 0 AND expires_at > ? ORDER BY id DESC",
                         user, tx.now());
}

Result<Session> switch_organisation(Tx& tx, Session session, const OrgId& org) {
  if (!TRY(identity::membership(tx, org, session.user_id)))
    return not_found("organisation: you are not a member of {}", org);
  session.org = org;
  TRY(tx.execute("UPDATE sessions SET org = ? WHERE id = ?", org, session.id));
  return session;
}

Result<> close_session(Tx& tx, const UserId& user, std::string_view id) {
  if (TRY(tx.execute("DELETE FROM sessions WHERE user_id = ? AND id = ?", user, id)) > 0) return {};
  return not_found("you have no session \"{}\"", text::printable(id));
}

Result<> sign_out_elsewhere(Tx& tx, const UserId& user, const std::optional<SessionId>& kept) {
  TRY(tx.execute("DELETE FROM sessions WHERE user_id = ? AND id <> ?", user,
                 kept.value_or(SessionId())));
  for (const identity::Member& member : TRY(identity::memberships(tx, user)))
    TRY(identity::revoke_personal_keys(tx, member.org, user));
  return {};
}

Result<protocol::Session> view_of(Tx& tx, const Session& session) {
  protocol::Session view{.needs_code = session.needs_code, .csrf_token = session.csrf_token()};
  if (session.needs_code) return view;
  const identity::User user = TRY(identity::user(tx, session.user_id));
  view.user = user.view();
  for (const identity::Member& member : TRY(identity::memberships(tx, user.id))) {
    if (member.org == session.org) view.access = member.access;
    if (!member.org) continue;
    const protocol::Organisation org = TRY(identity::organisation(tx, member.org->text()));
    view.organisations.push_back({org.id, org.name});
    if (member.org == session.org) view.organisation = org;
  }
  for (size_t index = 0; index < shape_of<protocol::Permission>().choices.size(); ++index) {
    const auto permission = static_cast<protocol::Permission>(index);
    if (is_for_staff(permission) == user.staff &&
        !identity::reach_of(view.access, permission).is_empty())
      view.permissions.push_back(permission);
  }
  return view;
}

}  // namespace sublet::control::accounts
