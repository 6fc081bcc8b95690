// Serves one listener: finds the route, admits the caller, and runs the handler in a transaction.
#pragma once

#include "api/auditor.hpp"
#include "api/gatekeeper.hpp"
#include "api/service.hpp"
#include "net/http_server.hpp"

namespace sublet::api {

class Dispatcher final : public net::Handler {
 public:
  Dispatcher(Listener listener, const Service& service, const Clock& clock, Gate gate);

  bool streams(const net::Request& request) const override;
  net::Response handle(const net::Request& request) override;
  net::Response refuse(const net::Request& request, const net::Refusal& refusal) override;

  const Routes& routes() const { return routes_; }

 private:
  struct Exchange;

  Result<net::Response> serve(Exchange& exchange);
  Result<net::Response> serve_unrouted(Exchange& exchange, const Result<net::Target>& target,
                                       const std::vector<std::string>& other_methods);
  Result<net::Response> run(const Route& route, Visit& visit, const net::Target& target);
  net::Response conclude(const Exchange& exchange, net::Response response);

  Listener listener_;
  const Service& service_;
  Routes routes_;
  Gatekeeper gatekeeper_;
  Auditor auditor_;
};

}  // namespace sublet::api
