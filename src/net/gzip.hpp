// Compresses a large reply for a client that takes gzip.
#pragma once

#include "net/http.hpp"

namespace sublet::net {

// Not for a reply that holds a secret beside text that others choose: its size would tell on it.
void compress(const Request& request, Response& response);

}  // namespace sublet::net
