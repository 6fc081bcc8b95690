// TOTP, and the recovery codes that stand in for it.
#pragma once

#include "control/identity/users.hpp"
#include "store/database.hpp"

namespace sublet::control::accounts {

// It has no effect on signing in until it is confirmed.
Result<protocol::TotpSecret> begin_totp(Tx& tx, const crypto::Sealer& sealer, const UserId& user,
                                        std::string_view issuer);
Result<protocol::RecoveryCodes> confirm_totp(Tx& tx, const crypto::Sealer& sealer,
                                             const UserId& user, std::string_view code);

// Uses up a TOTP or recovery code. Call it outside a transaction, since a wrong one is counted.
Result<> spend_code(store::Database& database, const crypto::Sealer& sealer, const UserId& user,
                    std::string_view code);

Result<protocol::RecoveryCodes> renew_recovery_codes(Tx& tx, const UserId& user);
Result<identity::User> remove_totp(Tx& tx, const UserId& user);

}  // namespace sublet::control::accounts
