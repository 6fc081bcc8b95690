// Who is making a request, and what they may do.
#pragma once

#include "control/accounts/sessions.hpp"
#include "control/identity/api_keys.hpp"

namespace sublet::api {

struct Caller {
  // What the permission that they were admitted with covers. Not for staff.
  control::identity::Tenant tenant() const { return {*org, reach.projects}; }
  // The same, but empty for staff, who see everybody's.
  std::optional<control::identity::Tenant> scope() const {
    return is_staff ? std::nullopt : std::optional(tenant());
  }
  // The id of the key or the session, by which `recall` finds them again.
  std::string credential() const;

  bool is_staff = false;  // On the operator listener.
  control::accounts::Client client;
  std::optional<control::identity::ApiKey> key;
  std::optional<control::accounts::Session> session;
  std::optional<control::identity::User> user;  // Fully signed in, or behind a personal key.
  std::optional<NodeId> node;
  std::optional<OrgId> org;
  protocol::Access access;
  control::identity::Reach reach;
};

Result<> present_key(Tx& tx, Caller& caller, control::identity::ApiKey key);
// Leaves the caller a stranger if the session belongs on the other listener.
Result<> present_session(Tx& tx, Caller& caller, control::accounts::Session session);
// Sets `reach`, or fails.
Result<> authorise(Tx& tx, Caller& caller, protocol::Permission permission);
// A tenant's caller as they now stand in `org`, for access that outlasts one request.
Result<Caller> recall(Tx& tx, std::string_view credential, const OrgId& org);

// Whose rate limit a caller uses.
std::string principal_of(const Caller& caller);

}  // namespace sublet::api
