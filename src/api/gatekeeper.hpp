// Decides who is calling, and whether they may.
#pragma once

#include "api/rate_limiter.hpp"
#include "api/service.hpp"

namespace sublet::api {

struct Limits {
  int requests_per_second = 200;           // For each organisation, each node, and the operator.
  int anonymous_requests_per_second = 20;  // For each address, without a valid key.
  int connections_per_address = 1024;
};
SUBLET_RECORD(Limits, requests_per_second, anonymous_requests_per_second, connections_per_address)

struct Gate {
  Limits limits;
  std::vector<IpRange> trusted_proxies;
};

// The nearest address in X-Forwarded-For that is not a trusted proxy, if the peer is one.
std::string client_address(const net::Request& request, std::span<const IpRange> trusted_proxies);

// Whose rate limit and idempotency keys a caller uses.
std::string principal_of(const Caller& caller);

class Gatekeeper {
 public:
  Gatekeeper(store::Database& database, const Clock& clock, Gate gate);

  // Fills in as much of `caller` as is known, even when it refuses.
  Result<> admit(const net::Request& request, Needs needs, Caller& caller);

 private:
  Result<> identify(const net::Request& request, Needs needs, Caller& caller);

  store::Database& database_;
  const Clock& clock_;
  std::vector<IpRange> trusted_proxies_;
  RateLimiter known_;
  RateLimiter anonymous_;
};

}  // namespace sublet::api
