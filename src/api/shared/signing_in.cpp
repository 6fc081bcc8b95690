#include "api/shared/signing_in.hpp"

namespace sublet::api {

using namespace control;

Result<protocol::Session> sign_in(Tx& tx, const Service& service, Visit& visit,
                                  const identity::User& user, accounts::Proof proof) {
  const auto [session, cookie] = TRY(accounts::open_session(tx, user, visit.caller.client, proof));
  service.cookie(user.staff, "session").set(visit.response, cookie, session.expires_at - tx.now());
  visit.trail.actor = user;
  return accounts::view_of(tx, session);
}

}  // namespace sublet::api
