// Asks OpenSSH's tools about keys and servers. Network calls are from the thread's namespace.
#pragma once

#include "base/addresses.hpp"

namespace sublet::connectors::ssh {

// "TYPE BASE64", for a private P-256 key in PEM, as RFC 5656 lays it out.
Result<std::string> public_key_of(std::string_view private_key);
// Whether a server there shows that host key, which is ECDSA.
bool shows_key(const Endpoint& server, std::string_view public_key);

}  // namespace sublet::connectors::ssh
