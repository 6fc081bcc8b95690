// How strangers become customers. Nothing but a token exists until the mail address is proven.
#pragma once

#include "control/accounts/sessions.hpp"
#include "control/policy/policy.hpp"
#include "store/database.hpp"

namespace sublet::control::accounts {

struct PendingSignUp {
  static constexpr std::string_view kPurpose = "sign-up";

  std::string email;
  std::string name;
  std::string password_hash;
  std::string organisation;
  // Anyone can ask for a link to be mailed to an address. Its reader must not end up with an
  // account whose password a stranger chose, so they need this cookie or that password.
  std::string cookie_digest;
};
SUBLET_RECORD(PendingSignUp, email, name, password_hash, organisation, cookie_digest)

// Checks and counts the request, and hashes its password. Call it outside a transaction.
Result<PendingSignUp> prepare_sign_up(store::Database& database, const Policy& policy,
                                      const Client& client, const protocol::SignUp& request,
                                      std::string_view cookie);
// An address that has an account is told so by mail, and the caller is not.
Result<> mail_sign_up_link(Tx& tx, const crypto::Sealer& sealer, const PendingSignUp& pending);
Result<identity::User> complete_sign_up(Tx& tx, std::string_view token);

// For someone who has an account and has never founded an organisation.
Result<OrgId> found_organisation(Tx& tx, const Policy& policy, const UserId& user,
                                 const protocol::OwnOrganisation& request);

}  // namespace sublet::control::accounts
