// Browsers that are signed in. Only a hash of the cookie is stored.
#pragma once

#include "control/identity/members.hpp"

namespace sublet::control::accounts {

struct Session {
  static constexpr std::string_view kTable = "sessions";

  // Changes with the organisation, so that a stale tab cannot act in the wrong one.
  std::string csrf_token() const;

  SessionId id;
  std::string digest;
  UserId user_id;
  std::optional<OrgId> org;
  bool needs_code = false;
  std::string address;
  std::string browser;
  Time created_at;
  Time expires_at;
};
SUBLET_RECORD(Session, id, digest, user_id, org, needs_code, address, browser, created_at,
              expires_at)

struct Client {
  std::string address;
  std::string network;  // What is throttled: the address, or an IPv6 address's /64.
  std::string browser;
};

struct NewSession {
  Session session;
  std::string cookie;
};

enum class Proof { first_factor, both_factors };

// Fails if their password has changed since `user` was read.
Result<NewSession> open_session(Tx& tx, const identity::User& user, const Client& client,
                                Proof proof = Proof::first_factor);
Result<std::optional<Session>> session_by_cookie(Tx& tx, std::string_view cookie);
Result<std::optional<Session>> session_by_id(Tx& tx, std::string_view id);
Result<std::vector<Session>> sessions_of(Tx& tx, const UserId& user);
Result<Session> switch_organisation(Tx& tx, Session session, const OrgId& org);
Result<> close_session(Tx& tx, const UserId& user, std::string_view id);
// Also revokes the keys that act as the user.
Result<> sign_out_elsewhere(Tx& tx, const UserId& user, const std::optional<SessionId>& kept);

Result<protocol::Session> view_of(Tx& tx, const Session& session);

}  // namespace sublet::control::accounts
