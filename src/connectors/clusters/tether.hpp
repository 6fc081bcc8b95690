// The SSH connection to one worker. It sets the worker up, and then carries its calls to the API
// server and the API server's calls to it, so neither needs a route to the other.
#pragma once

#include <mutex>
#include <thread>

#include "connectors/clusters/credentials.hpp"
#include "host/process.hpp"
#include "protocol/leases.hpp"
#include "protocol/worker_contract.hpp"

namespace sublet::connectors::kube {

class Tether {
 public:
  struct Plan {
    host::Path folder;  // Its own, and removed with it.
    host::Path programs;
    protocol::SshAccess ssh;
    Endpoint api_server;
    protocol::worker::Order order;  // Without its credentials.
  };

  // It connects again whenever it has to, for as long as it lives.
  Tether(Plan plan, ClusterKeys keys);
  ~Tether();

  const Plan& plan() const { return plan_; }
  // Succeeds while the worker is connected and set up as planned.
  Result<> status() const;
  // Joins its standard output, which is to be a socket, to that address as the worker reaches it.
  host::Command dial(const Endpoint& address) const;

 private:
  host::Command ssh(host::Arguments options, const host::Arguments& remote = {}) const;
  host::Command on_worker(const host::Arguments& words) const;
  Result<host::Child> connect(const std::stop_token& stop) const;
  Result<> set_up(const std::stop_token& stop) const;
  Result<> hold(const std::stop_token& stop);

  const Plan plan_;
  const ClusterKeys keys_;
  mutable std::mutex mutex_;
  Result<> status_ = internal("it is being set up");
  std::jthread thread_;
};

// Answers an API server's CONNECT requests on that socket, for as long as the thread is kept.
// `dial` gives the command of a tether, if there is one.
Result<std::jthread> serve_egress(
    const host::Path& socket, std::function<std::optional<host::Command>(const Endpoint&)> dial);

}  // namespace sublet::connectors::kube
