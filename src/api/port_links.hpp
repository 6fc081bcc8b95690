// Serves pods' HTTP ports, each on an origin of its own: PORT-LEASE.DOMAIN.
#pragma once

#include "api/gatekeeper.hpp"
#include "protocol/pod_access.hpp"

namespace sublet::api {

Result<protocol::PortLink> make_port_link(Tx& tx, const control::Site& site, const Caller& caller,
                                          const LeaseId& lease,
                                          const protocol::NewPortLink& request);

// Nothing of the console or the API is served on such a host.
bool is_for_a_port(const control::Site& site, const net::Request& request);
Result<net::Response> serve_port(const Service& service, Gatekeeper& gatekeeper,
                                 const net::Request& request, Caller& caller);

}  // namespace sublet::api
