// Argon2id password hashes and RFC 6238 one-time codes.
#pragma once

#include "base/result.hpp"
#include "base/time.hpp"

namespace sublet::crypto {

// Each takes 64 MiB and tens of milliseconds, so call it outside any transaction. Only a few run at
// once; beyond that they fail with `rate_limited`.
Result<std::string> hash_password(std::string_view password);
// With no hash it is false, and takes as long.
Result<bool> is_password(std::string_view password, const std::optional<std::string>& hash);

constexpr Duration kTotpStep = 30s;
// Six digits, with HMAC-SHA1, which is what every authenticator app takes.
std::string totp_code(std::string_view secret, int64_t step);
// RFC 4648 with no padding: how those apps are given a secret.
std::string to_base32(std::string_view bytes);

}  // namespace sublet::crypto
