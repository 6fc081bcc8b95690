// What the gateway needs of the API: who is calling, and a way into replicas' pods.
#pragma once

#include "api/gatekeeper.hpp"
#include "gateway/gateway.hpp"

namespace sublet::api {

// Whose use a caller's tokens count as.
std::string key_name_of(const Caller& caller);

gateway::Wiring wiring_for(const Service& service, net::Loop& loop, const Clock& clock, Gate gate,
                           host::Path spool, gateway::Lead lead);

}  // namespace sublet::api
