// Who may reach inside a running pod, by its terminal or its ports, and the tunnels that do it.
#pragma once

#include "api/service.hpp"

namespace sublet::api {

// Needs `run_leases` in the lease's project, and the lease to be running.
Result<control::leases::Lease> pod_open_to(Tx& tx, Caller caller, std::string_view reference);

// It closes within seconds of the caller losing that right. With no port, it is to a terminal.
Result<net::Tunnel> open_tunnel(Tx& tx, const Service& service, const net::Request& request,
                                const Caller& caller, const control::leases::Lease& lease,
                                std::optional<int> port);

}  // namespace sublet::api
