// People's accounts, sessions and memberships on the wire.
#pragma once

#include "protocol/identity.hpp"

namespace sublet::protocol {

constexpr Note kEmailNote{"email", "Case and surrounding spaces are ignored."};
constexpr Note kPasswordNote{"password", "10 to 256 bytes."};
constexpr Note kTokenNote{"token", "What follows `#` in the link."};

SUBLET_ENUM(MailTopic, leases, billing, support)

struct User {
  UserId id;
  std::string email;
  std::string name;
  bool has_password = false;
  bool has_totp = false;
  int64_t recovery_codes_left = 0;
  std::vector<MailTopic> muted;
  Time created_at;

  static constexpr Note kNotes[] = {{"muted", "The topics on which they get no mail."}};
};
SUBLET_RECORD(User, id, email, name, has_password, has_totp, recovery_codes_left, muted, created_at)

struct UserChange {
  std::optional<std::string> name;
  std::optional<std::vector<MailTopic>> muted;
};
SUBLET_RECORD(UserChange, name, muted)

struct OrganisationName {
  OrgId id;
  std::string name;
};
SUBLET_RECORD(OrganisationName, id, name)

struct Session {
  std::optional<User> user;
  bool needs_code = false;
  std::optional<std::string> csrf_token;
  std::optional<Organisation> organisation;
  std::vector<OrganisationName> organisations;
  Access access;
  std::vector<Permission> permissions;

  static constexpr Note kNotes[] = {
      {"user", "Null unless fully signed in."},
      {"needs_code", "The first step has passed, and a TOTP or recovery code must follow."},
      {"csrf_token",
       "Send it as `X-CSRF-Token` with every change. It changes with `organisation`."},
      {"organisation",
       "The one that the session acts in. Null for staff, and for someone in none."},
      {"permissions", "Those held in at least one project."}};
};
SUBLET_RECORD(Session, user, needs_code, csrf_token, organisation, organisations, access,
              permissions)

struct SessionChange {
  OrgId organisation;
};
SUBLET_RECORD(SessionChange, organisation)

struct OpenSession {
  SessionId id;
  std::string address;
  std::string browser;
  bool current = false;
  Time created_at;
  Time expires_at;
};
SUBLET_RECORD(OpenSession, id, address, browser, current, created_at, expires_at)

struct SignUp {
  std::string email;
  std::string name;
  std::string password;
  std::string organisation;
  bool accept_terms = false;

  static constexpr Note kNotes[] = {
      kEmailNote, kPasswordNote, {"accept_terms", "Must be true if the operator has terms."}};
};
SUBLET_RECORD(SignUp, email, name, password, organisation, accept_terms)

struct Verification {
  std::string token;
  std::optional<std::string> password;

  static constexpr Note kNotes[] = {
      kTokenNote,
      {"password",
       "Needed, with the code `password_needed`, in a browser other than the one that signed up."}};
};
SUBLET_RECORD(Verification, token, password)

struct OwnOrganisation {
  std::string name;
  bool accept_terms = false;
};
SUBLET_RECORD(OwnOrganisation, name, accept_terms)

struct SignIn {
  std::string email;
  std::string password;

  static constexpr Note kNotes[] = {kEmailNote};
};
SUBLET_RECORD(SignIn, email, password)

struct Code {
  std::string code;
};
SUBLET_RECORD(Code, code)

struct ResetRequest {
  std::string email;
};
SUBLET_RECORD(ResetRequest, email)

struct PasswordReset {
  std::string token;
  std::string password;

  static constexpr Note kNotes[] = {kTokenNote, kPasswordNote};
};
SUBLET_RECORD(PasswordReset, token, password)

constexpr Note kCurrentPasswordNote{"current_password", "Needed if the account has a password."};

struct PasswordChange {
  std::optional<std::string> current_password;
  std::string password;

  static constexpr Note kNotes[] = {kCurrentPasswordNote, kPasswordNote};
};
SUBLET_RECORD(PasswordChange, current_password, password)

struct TotpRequest {
  std::optional<std::string> current_password;

  static constexpr Note kNotes[] = {kCurrentPasswordNote};
};
SUBLET_RECORD(TotpRequest, current_password)

struct TotpSecret {
  std::string secret;
  std::string uri;

  static constexpr Note kNotes[] = {{"uri", "An otpauth:// URI, for a QR code."}};
};
SUBLET_RECORD(TotpSecret, secret, uri)

struct RecoveryCodes {
  std::vector<std::string> codes;

  static constexpr Note kNotes[] = {{"codes", "Each works once. They are not shown again."}};
};
SUBLET_RECORD(RecoveryCodes, codes)

struct OidcStart {
  std::optional<std::string> next;

  static constexpr Note kNotes[] = {{"next", "The console's path to end at."}};
};
SUBLET_RECORD(OidcStart, next)

struct Member {
  MemberId id;
  UserId user;
  std::string email;
  std::string name;
  Access access;
  bool has_totp = false;
  Time created_at;
};
SUBLET_RECORD(Member, id, user, email, name, access, has_totp, created_at)

struct NewMemberInvitation {
  std::string email;
  Access access;

  static constexpr Note kNotes[] = {kEmailNote};
};
SUBLET_RECORD(NewMemberInvitation, email, access)

struct MemberInvitation {
  InvitationId id;
  std::string email;
  Access access;
  Time expires_at;
  std::optional<std::string> link;

  static constexpr Note kNotes[] = {
      {"link", "Given only to staff, and only when it is made. It is mailed too."}};
};
SUBLET_RECORD(MemberInvitation, id, email, access, expires_at, link)

struct InvitationToken {
  std::string token;

  static constexpr Note kNotes[] = {kTokenNote};
};
SUBLET_RECORD(InvitationToken, token)

struct InvitationPreview {
  std::string email;
  std::optional<std::string> organisation;
  Access access;
  bool has_account = false;

  static constexpr Note kNotes[] = {
      {"has_account",
       "If so, sign in as `email` before accepting. If not, accepting makes the account."}};
};
SUBLET_RECORD(InvitationPreview, email, organisation, access, has_account)

struct Acceptance {
  std::string token;
  std::optional<std::string> name;
  std::optional<std::string> password;

  static constexpr Note kNotes[] = {kTokenNote,
                                    {"name", "For a new account."},
                                    {"password", "For a new account: 10 to 256 bytes."}};
};
SUBLET_RECORD(Acceptance, token, name, password)

struct NewCliLogin {
  std::string machine;
};
SUBLET_RECORD(NewCliLogin, machine)

struct CliLogin {
  std::string secret;
  std::string code;
  std::string url;
  Time expires_at;

  static constexpr Note kNotes[] = {
      {"secret", "Collects the key."},
      {"code", "For the person to compare with the one in the browser."}};
};
SUBLET_RECORD(CliLogin, secret, code, url, expires_at)

struct CliLoginRequest {
  std::string machine;
  std::string address;
};
SUBLET_RECORD(CliLoginRequest, machine, address)

struct CliLoginSecret {
  std::string secret;
};
SUBLET_RECORD(CliLoginSecret, secret)

struct CliLoginKey {
  std::optional<std::string> key;

  static constexpr Note kNotes[] = {
      {"key", "Null until it is approved. It acts as the person who approved it."}};
};
SUBLET_RECORD(CliLoginKey, key)

}  // namespace sublet::protocol
