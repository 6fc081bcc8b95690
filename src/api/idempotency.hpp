// Makes a POST safe to send again: its reply is stored in the transaction that did the work.
#pragma once

#include <functional>

#include "base/crypto.hpp"
#include "net/http.hpp"
#include "store/tx.hpp"

namespace sublet::api {

// Runs `work` unless this principal has already sent the request's Idempotency-Key. Replies are
// sealed, because some hold new API keys.
Result<std::string> once(Tx& tx, const crypto::Sealer& sealer, std::string_view principal,
                         const net::Request& request,
                         const std::function<Result<std::string>()>& work);

Result<> forget_old_replies(Tx& tx);

}  // namespace sublet::api
