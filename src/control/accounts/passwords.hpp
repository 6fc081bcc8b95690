// Checking, changing and resetting passwords. What takes the database itself must be called outside
// a transaction: it hashes, and it counts an attempt whether or not the request then succeeds.
#pragma once

#include "control/accounts/sessions.hpp"
#include "store/database.hpp"

namespace sublet::control::accounts {

Result<> check_new_password(std::string_view password);
Result<std::string> hash_new_password(std::string_view password);
// `hash` is empty for an address with no account, which takes as long and fails in the same way.
Result<> check_password(store::Database& database, const Client& client, std::string_view account,
                        const std::optional<std::string>& hash, std::string_view password);
// What is throttled for a mail address.
std::string account_of(bool staff, std::string_view email);
// Passes if the user has none.
Result<> check_current_password(store::Database& database, const Client& client,
                                const identity::User& user,
                                const std::optional<std::string>& password);

// Signs the user out everywhere but in `kept`.
Result<identity::User> set_password(Tx& tx, const UserId& user, const std::string& hash,
                                    const std::optional<SessionId>& kept);

// Counts a mail that a stranger has asked for. Resets are counted by account, apart from sign-ups.
Result<> throttle_mail(Tx& tx, const Client& client, std::string_view recipient);
// Mails a link if there is such an account, and says nothing either way.
Result<> request_reset(Tx& tx, const crypto::Sealer& sealer, const Client& client, bool staff,
                       std::string_view typed_email);
Result<identity::User> user_to_reset(Tx& tx, bool staff, std::string_view token);
Result<> complete_reset(Tx& tx, const Client& client, bool staff, std::string_view token,
                        const std::string& hash);

}  // namespace sublet::control::accounts
