// Errors as RFC 9457 responses.
#pragma once

#include "net/framing.hpp"

namespace sublet::api {

net::Response problem(const net::Request& request, const net::Refusal& refusal);
// What went wrong inside the server goes to its log, and not to the caller.
net::Response problem(const net::Request& request, const Error& error);

}  // namespace sublet::api
