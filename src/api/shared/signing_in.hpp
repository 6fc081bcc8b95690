// The last step of every way of signing a browser in.
#pragma once

#include "api/service.hpp"

namespace sublet::api {

// Opens a session, sets its cookie, and names the user in the audit log.
Result<protocol::Session> sign_in(
    Tx& tx, const Service& service, Visit& visit, const control::identity::User& user,
    control::accounts::Proof proof = control::accounts::Proof::first_factor);

}  // namespace sublet::api
