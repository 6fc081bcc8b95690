// What `sublet cluster-worker` does on a managed cluster's worker, as root. The server calls the
// first three over SSH, and systemd runs the last.
#pragma once

#include <stop_token>

#include "protocol/worker_contract.hpp"

namespace sublet::agent::kubernetes {

// Notes the port on loopback that leads to the API server. Returns the stamp of the last order.
Result<std::string> link_worker(int port);
// From standard input.
Result<> put_program(const std::string& name);
Result<> join_cluster(const protocol::worker::Order& order);
Result<> run_worker(const std::stop_token& stop);

// Pods' routes to the other workers, by VXLAN over the private network, and their way out.
Result<> set_up_pod_network(const IpRange& address);

}  // namespace sublet::agent::kubernetes
