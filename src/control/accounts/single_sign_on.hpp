// Finds or makes the account of someone whom an OpenID Connect provider has vouched for.
#pragma once

#include "connectors/oidc.hpp"
#include "control/identity/users.hpp"

namespace sublet::control::accounts {

// The first time, they are matched by verified mail address. Staff must have been invited.
Result<identity::User> user_for(Tx& tx, bool staff, const connectors::OidcPerson& person);

}  // namespace sublet::control::accounts
