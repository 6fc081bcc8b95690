// Errors as RFC 9457 responses, or in OpenAI's shape beneath /openai/v1.
#pragma once

#include "net/framing.hpp"
#include "protocol/placement.hpp"

namespace sublet::api {

net::Response problem(const net::Request& request, const net::Refusal& refusal);
net::Response problem(const net::Request& request, const Error& error);

// An order that found no room, with what it could do instead.
net::Response problem(const net::Request& request, const Error& error,
                      const protocol::Shortage& shortage);

}  // namespace sublet::api
