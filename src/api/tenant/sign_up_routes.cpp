// Becoming a customer, and choosing which organisation to act in.
#include "api/shared/signing_in.hpp"
#include "control/accounts/passwords.hpp"
#include "control/accounts/sign_up.hpp"
#include "control/accounts/tokens.hpp"

namespace sublet::api {
namespace {

using namespace control;
using accounts::PendingSignUp;
using protocol::Nothing;
using protocol::Session;

Result<Nothing> sign_up(const Service& service, Visit& visit, const protocol::SignUp& request) {
  const net::Cookie cookie = service.cookie(false, "sign_up");
  const std::string secret = SystemRandom().token(40);
  const PendingSignUp pending = TRY(accounts::prepare_sign_up(
      visit.database, service.policy, visit.caller.client, request, secret));
  visit.trail.detail = pending.email;
  TRY(visit.commit(
      [&](Tx& tx) { return accounts::mail_sign_up_link(tx, service.keys.sealer, pending); }));
  cookie.set(visit.response, secret, 24h);
  return Nothing();
}

Result<Session> verify(const Service& service, Visit& visit, const protocol::Verification& given) {
  const net::Cookie cookie = service.cookie(false, "sign_up");
  const PendingSignUp pending = TRY(visit.database.read(
      [&](Tx& tx) { return accounts::tokens::peek<PendingSignUp>(tx, given.token); }));
  if (crypto::sha256_hex(cookie.in(visit.request)) != pending.cookie_digest) {
    if (!given.password)
      return fail(ErrorKind::invalid, "password_needed",
                  "password: give the one that you signed up with");
    TRY(accounts::check_password(visit.database, visit.caller.client,
                                 accounts::account_of(false, pending.email), pending.password_hash,
                                 *given.password));
  }
  cookie.clear(visit.response);
  return visit.commit([&](Tx& tx) -> Result<Session> {
    return sign_in(tx, service, visit, TRY(accounts::complete_sign_up(tx, given.token)));
  });
}

Result<Session> act_in(Call& call, const OrgId& org) {
  const accounts::Session session =
      TRY(accounts::switch_organisation(call.tx, *call.caller.session, org));
  call.visit.trail.orgs = {org};
  return accounts::view_of(call.tx, session);
}

}  // namespace

void add_sign_up_routes(Routes& routes, const Service& service) {
  routes.add("POST", "/v1/sign-ups", {"signUp", "Sign up", Needs::nothing, 202},
             [&](Visit& visit, const protocol::SignUp& request) {
               return sign_up(service, visit, request);
             });
  routes.add("POST", "/v1/sign-ups/verify",
             {"verifySignUp", "Make the account, and sign in", Needs::nothing},
             [&](Visit& visit, const protocol::Verification& given) {
               return verify(service, visit, given);
             });
  routes.add("POST", "/v1/organisations",
             {"foundOrganisation", "Make an organisation of your own", Needs::person, 201,
              Trace::with_input},
             [&](Call& call, const protocol::OwnOrganisation& request) -> Result<Session> {
               return act_in(call, TRY(accounts::found_organisation(
                                       call.tx, service.policy, call.caller.user->id, request)));
             });
  routes.add("PATCH", "/v1/session",
             {"switchOrganisation", "Switch to this organisation", Needs::person},
             [](Call& call, const protocol::SessionChange& change) {
               return act_in(call, change.organisation);
             });
}

}  // namespace sublet::api
