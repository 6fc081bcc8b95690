// Signing in and out with a password, and resetting one.
#include "api/shared/signing_in.hpp"
#include "control/accounts/passwords.hpp"
#include "control/accounts/second_factor.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Session;

Result<Session> give_password(const Service& service, Visit& visit,
                              const protocol::SignIn& request) {
  const bool staff = visit.caller.is_staff;
  const std::string email = TRY(about("email", mail_address(request.email)));
  const auto user =
      TRY(visit.database.read([&](Tx& tx) { return identity::user_by_email(tx, staff, email); }));
  visit.trail.actor = user;
  TRY(accounts::check_password(visit.database, visit.caller.client,
                               accounts::account_of(staff, email),
                               user ? user->password_hash : std::nullopt, request.password));
  return visit.commit([&](Tx& tx) { return sign_in(tx, service, visit, *user); });
}

Result<Session> give_code(const Service& service, Visit& visit, const protocol::Code& request) {
  const std::optional<accounts::Session>& half = visit.caller.session;
  if (!half || !half->needs_code)
    return fail(ErrorKind::unauthenticated, "not_signed_in",
                "too much time has passed; sign in again");
  const identity::User user =
      TRY(visit.database.read([&](Tx& tx) { return identity::user(tx, half->user_id); }));
  visit.trail.actor = user;
  TRY(accounts::spend_code(visit.database, service.keys.sealer, user.id, request.code));
  return visit.commit([&](Tx& tx) -> Result<Session> {
    TRY(accounts::close_session(tx, user.id, half->id.text()));
    return sign_in(tx, service, visit, user, accounts::Proof::both_factors);
  });
}

Result<Nothing> reset_password(Visit& visit, const protocol::PasswordReset& reset) {
  const bool staff = visit.caller.is_staff;
  visit.trail.actor = TRY(
      visit.database.read([&](Tx& tx) { return accounts::user_to_reset(tx, staff, reset.token); }));
  const std::string hash = TRY(accounts::hash_new_password(reset.password));
  TRY(visit.commit([&](Tx& tx) {
    return accounts::complete_reset(tx, visit.caller.client, staff, reset.token, hash);
  }));
  return Nothing();
}

}  // namespace

void add_session_routes(Routes& routes, const Service& service) {
  routes.add("GET", routes.v1("/session"), {"getSession", "Show who is signed in", Needs::anybody},
             [](Call& call, const Nothing&) {
               return call.caller.session ? accounts::view_of(call.tx, *call.caller.session)
                                          : Session();
             });
  routes.add("POST", routes.v1("/session"), {"signIn", "Sign in with a password", Needs::nothing},
             [&](Visit& visit, const protocol::SignIn& request) {
               return give_password(service, visit, request);
             });
  routes.add("POST", routes.v1("/session/code"),
             {"giveCode", "Finish signing in with a TOTP or recovery code", Needs::anybody},
             [&](Visit& visit, const protocol::Code& request) {
               return give_code(service, visit, request);
             });
  routes.add("DELETE", routes.v1("/session"), {"signOut", "Sign out", Needs::anybody},
             [&](Visit& visit, const Nothing&) -> Result<Session> {
               if (const auto& session = visit.caller.session) {
                 TRY(visit.commit([&](Tx& tx) {
                   return accounts::close_session(tx, session->user_id, session->id.text());
                 }));
               }
               service.cookie(visit.caller.is_staff, "session").clear(visit.response);
               return Session();
             });
  routes.add("POST", routes.v1("/password-resets"),
             {"requestReset", "Ask for a link to reset a password", Needs::nothing, 202,
              Trace::with_input},
             [&](Call& call, const protocol::ResetRequest& request) -> Result<Nothing> {
               TRY(accounts::request_reset(call.tx, service.keys.sealer, call.caller.client,
                                           call.caller.is_staff, request.email));
               return Nothing();
             });
  routes.add("POST", routes.v1("/password-resets/complete"),
             {"resetPassword", "Reset a password", Needs::nothing},
             [](Visit& visit, const protocol::PasswordReset& reset) {
               return reset_password(visit, reset);
             });
}

}  // namespace sublet::api
