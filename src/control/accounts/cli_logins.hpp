// `sublet login`: a command line asks, a person approves in a browser, and the command collects a
// key.
#pragma once

#include "control/accounts/sessions.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::accounts {

Result<protocol::CliLogin> begin_cli_login(Tx& tx, const Site& site, const Client& client,
                                           bool staff, const protocol::NewCliLogin& request);
Result<protocol::CliLoginRequest> cli_login_request(Tx& tx, bool staff, std::string_view code);
Result<protocol::CliLoginRequest> approve_cli_login(Tx& tx, bool staff, std::string_view code,
                                                    const Session& approver);
// Empty until it has been approved. Whoever approved it must still be signed in.
Result<std::optional<protocol::ApiKey>> collect_cli_key(Tx& tx, bool staff,
                                                        std::string_view secret);

}  // namespace sublet::control::accounts
