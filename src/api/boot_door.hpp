// The listener on the provisioning network, from which metal nodes boot and their installers take
// their jobs. It is plain HTTP, as firmware needs.
#pragma once

#include "api/service.hpp"
#include "net/http_server.hpp"

namespace sublet::api {

class BootDoor final : public net::Handler {
 public:
  explicit BootDoor(const Service& service) : service_(service) {}

  net::Response handle(const net::Request& request) override;
  net::Response refuse(const net::Request& request, const net::Refusal& refusal) override;

 private:
  Result<net::Response> serve(const net::Request& request) const;
  Result<std::string> script_for(const std::string& mac) const;
  Result<net::Response> file(const net::Request& request, const std::string& name) const;
  Result<std::string> serve_job(const net::Request& request, const net::Target& target) const;

  const Service& service_;
};

}  // namespace sublet::api
