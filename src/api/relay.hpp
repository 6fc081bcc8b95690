// Joins a connection to one of the relay's ports to the pod that has that port.
#pragma once

#include "api/service.hpp"
#include "net/http_server.hpp"

namespace sublet::api {

// Like a node's own published ports, these are open to anyone.
class Relay final : public net::Handler {
 public:
  explicit Relay(const Service& service) : service_(service) {}

  net::Response handle(const net::Request& request) override;
  net::Response refuse(const net::Request&, const net::Refusal&) override { return {}; }

 private:
  const Service& service_;
};

}  // namespace sublet::api
