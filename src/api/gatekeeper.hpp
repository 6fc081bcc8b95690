// Decides who is calling, and whether they may.
#pragma once

#include "api/rate_limiter.hpp"
#include "api/service.hpp"

namespace sublet::api {

struct Limits {
  int requests_per_second = 200;           // For each organisation, each node, and the operator.
  int anonymous_requests_per_second = 20;  // For each address, without a key or a session.
  int connections_per_address = 1024;
  int changes_per_second = 20;  // For each organisation.
};
SUBLET_RECORD(Limits, requests_per_second, anonymous_requests_per_second, connections_per_address,
              changes_per_second)

struct Gate {
  Limits limits;
  std::vector<IpRange> trusted_proxies;
};

// The nearest address in X-Forwarded-For that is not a trusted proxy, if the peer is one.
std::string client_address(const net::Request& request, std::span<const IpRange> trusted_proxies);
// Empty unless the Authorization header has one.
std::string_view bearer_key(const net::Request& request);

class Gatekeeper {
 public:
  Gatekeeper(Listener listener, const Service& service, const Clock& clock, Gate gate);

  Caller stranger(const net::Request& request) const;
  // Fills in as much of `caller` as is known, even when it refuses.
  Result<> admit(const net::Request& request, const Route::About& route, Caller& caller);
  // Counts a request against the caller's rate. Each `purpose` has an allowance of its own.
  Result<> pace(const Caller& caller, std::string_view purpose = {});

 private:
  Result<> identify(Tx& tx, const net::Request& request, const Requirement& needs,
                    Caller& caller) const;
  Result<> check_origin(const net::Request& request) const;

  Listener listener_;
  const Service& service_;
  const Clock& clock_;
  std::vector<IpRange> trusted_proxies_;
  RateLimiter known_;
  RateLimiter changes_;
  RateLimiter anonymous_;
};

}  // namespace sublet::api
