// A person's own name, password, second factor and sessions.
#include "api/service.hpp"
#include "control/accounts/passwords.hpp"
#include "control/accounts/second_factor.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Code;
using protocol::Nothing;
using protocol::RecoveryCodes;

void add_totp_routes(Routes& routes, const Service& service) {
  const crypto::Sealer& sealer = service.keys.sealer;
  routes.add(
      "POST", routes.v1("/me/totp"),
      {"beginTotp", "Make a secret for two-step sign-in", Needs::person},
      [&](Visit& visit, const protocol::TotpRequest& request) -> Result<protocol::TotpSecret> {
        const identity::User& user = *visit.caller.user;
        TRY(accounts::check_current_password(visit.database, visit.caller.client, user,
                                             request.current_password));
        return visit.commit([&](Tx& tx) -> Result<protocol::TotpSecret> {
          return accounts::begin_totp(tx, sealer, user.id,
                                      TRY(storefront::brand(tx, service.policy.billing)).name);
        });
      });
  routes.add("POST", routes.v1("/me/totp/confirm"),
             {"confirmTotp", "Turn two-step sign-in on", Needs::person},
             [&](Call& call, const Code& given) {
               return accounts::confirm_totp(call.tx, sealer, call.caller.user->id, given.code);
             });
  routes.add(
      "POST", routes.v1("/me/totp/remove"),
      {"removeTotp", "Turn two-step sign-in off", Needs::person},
      [&](Visit& visit, const Code& given) -> Result<protocol::User> {
        const UserId& user = visit.caller.user->id;
        TRY(accounts::spend_code(visit.database, sealer, user, given.code));
        return TRY(visit.commit([&](Tx& tx) { return accounts::remove_totp(tx, user); })).view();
      });
  routes.add(
      "POST", routes.v1("/me/recovery-codes"),
      {"renewRecoveryCodes", "Replace the recovery codes", Needs::person},
      [&](Visit& visit, const Code& given) -> Result<RecoveryCodes> {
        const UserId& user = visit.caller.user->id;
        TRY(accounts::spend_code(visit.database, sealer, user, given.code));
        return visit.commit([&](Tx& tx) { return accounts::renew_recovery_codes(tx, user); });
      });
}

}  // namespace

void add_profile_routes(Routes& routes, const Service& service) {
  routes.add("PATCH", routes.v1("/me"),
             {"changeProfile", "Change your name, or what you are mailed", Needs::person, 200,
              Trace::with_input},
             [](Call& call, const protocol::UserChange& change) -> Result<protocol::User> {
               return TRY(identity::change_user(
                              call.tx, call.caller.user->id,
                              [&](identity::User& user) -> Result<> {
                                user.name =
                                    std::string(text::trim(change.name.value_or(user.name)));
                                if (!change.muted) return {};
                                const std::set topics(change.muted->begin(), change.muted->end());
                                user.muted.assign(topics.begin(), topics.end());
                                return {};
                              }))
                   .view();
             });
  routes.add("POST", routes.v1("/me/password"),
             {"changePassword", "Change your password, and sign out elsewhere", Needs::person},
             [](Visit& visit, const protocol::PasswordChange& change) -> Result<protocol::User> {
               const Caller& caller = visit.caller;
               // A password would let them outstay their account at the provider.
               if (!caller.user->password_hash)
                 return fail(ErrorKind::conflict, "wrong_state",
                             "you sign in at a provider, so you have no password here");
               TRY(accounts::check_new_password(change.password));
               TRY(accounts::check_current_password(visit.database, caller.client, *caller.user,
                                                    change.current_password));
               const std::string hash = TRY(accounts::hash_new_password(change.password));
               return TRY(visit.commit([&](Tx& tx) {
                        return accounts::set_password(tx, caller.user->id, hash,
                                                      caller.session->id);
                      }))
                   .view();
             });
  add_totp_routes(routes, service);
  routes.add("GET", routes.v1("/me/sessions"),
             {"listSessions", "List the browsers that you are signed in on", Needs::person},
             [](Call& call, const Nothing&) -> Result<protocol::Page<protocol::OpenSession>> {
               protocol::Page<protocol::OpenSession> page;
               for (const accounts::Session& each :
                    TRY(accounts::sessions_of(call.tx, call.caller.user->id))) {
                 page.items.push_back({each.id, each.address, each.browser,
                                       each.id == call.caller.session->id, each.created_at,
                                       each.expires_at});
               }
               return page;
             });
  routes.add("DELETE", routes.v1("/me/sessions/{id}"),
             {"closeSession", "Sign another browser out", Needs::person},
             [](Call& call, const Nothing&) -> Result<Nothing> {
               TRY(accounts::close_session(call.tx, call.caller.user->id, call.id()));
               return Nothing();
             });
}

}  // namespace sublet::api
