#include "api/caller.hpp"

namespace sublet::api {

using namespace control;
using protocol::Permission;

std::string Caller::credential() const {
  return key ? key->id.text() : session ? session->id.text() : node.value_or(NodeId()).text();
}

Result<> present_key(Tx& tx, Caller& caller, identity::ApiKey key) {
  if (key.org.has_value() == caller.is_staff) {
    return fail(ErrorKind::unauthenticated, "wrong_kind_of_key",
                "this is {} key, which works only on the {} listener",
                key.org ? "a tenant's" : "an operator's", key.org ? "tenant" : "operator");
  }
  if (key.user_id) caller.user = TRY(identity::user(tx, *key.user_id));
  caller.org = key.org;
  caller.access = TRY(identity::access_of(tx, key));
  caller.key = std::move(key);
  return {};
}

Result<> present_session(Tx& tx, Caller& caller, accounts::Session session) {
  identity::User user = TRY(identity::user(tx, session.user_id));
  const auto member = TRY(identity::membership(tx, session.org, user.id));
  if (user.staff != caller.is_staff || (user.staff && !member)) return {};
  if (!session.needs_code) caller.user = std::move(user);
  if (!session.needs_code && member) {
    caller.org = member->org;
    caller.access = member->access;
  }
  caller.session = std::move(session);
  return {};
}

Result<> authorise(Tx& tx, Caller& caller, Permission permission) {
  require(is_for_staff(permission) == caller.is_staff, "a permission of the route's own listener");
  caller.reach = identity::reach_of(caller.access, permission);
  if (caller.reach.is_empty()) {
    return fail(ErrorKind::forbidden, "not_permitted",
                "this needs the permission `{}`, which {} does not have; ask an admin",
                name_of(permission), caller.user ? "your role" : "this key's role");
  }
  if (permission != Permission::run_leases) return {};
  const protocol::Organisation org = TRY(identity::organisation(tx, caller.org->text()));
  return org.standing == protocol::Standing::suspended ? identity::check_standing(org) : Result<>();
}

Result<Caller> recall(Tx& tx, std::string_view credential, const OrgId& org) {
  Caller caller;
  if (ApiKeyId::parse(credential)) {
    TRY(present_key(tx, caller, TRY(identity::key_by_id(tx, credential))));
  } else if (auto session = TRY(accounts::session_by_id(tx, credential))) {
    session->org = org;
    TRY(present_session(tx, caller, *std::move(session)));
  } else {
    return fail(ErrorKind::unauthenticated, "not_signed_in", "you have been signed out");
  }
  return caller;
}

std::string principal_of(const Caller& caller) {
  if (caller.node) return caller.node->text();
  if (caller.org) return caller.org->text();
  if (caller.user || caller.key) return caller.is_staff ? "operator" : caller.user->id.text();
  return caller.client.network;
}

}  // namespace sublet::api
