// Serves one listener: finds the route, admits the caller, and runs the handler in a transaction.
#pragma once

#include "api/gatekeeper.hpp"
#include "api/service.hpp"
#include "net/http_server.hpp"

namespace sublet::api {

class Dispatcher final : public net::Handler {
 public:
  Dispatcher(Listener listener, const Service& service, const Clock& clock, Gate gate);

  net::Response handle(const net::Request& request) override;
  net::Response refuse(const net::Request& request, const net::Refusal& refusal) override;
  const Routes& routes() const { return routes_; }

 private:
  struct Exchange;

  Result<net::Response> serve(Exchange& exchange);
  net::Response conclude(const Exchange& exchange, net::Response response);

  Listener listener_;
  const Service& service_;
  Routes routes_;
  Gatekeeper gatekeeper_;
};

}  // namespace sublet::api
