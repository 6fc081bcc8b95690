// The TLS settings of a listener, kept in step with the certificate that it is given.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "base/time.hpp"
#include "net/certificates.hpp"
#include "net/http.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace sublet::net {

struct TlsSettings {
  // Asked again when a connection arrives, at most once a second.
  std::function<Result<Credential>()> credential;
  // If set, clients may present a certificate from this authority, and it vouches for peers.
  std::string client_authority;
};

class TlsContext {
 public:
  static Result<TlsContext> make(TlsSettings settings);

  // A new connection's state, which the caller frees. A replacement certificate that cannot be
  // used is logged, and the one before it stays in service.
  ssl_st* new_connection();
  // The same for a connection to a peer of that name, which is shown this listener's certificate.
  ssl_st* new_peer_connection(const std::string& name);

 private:
  explicit TlsContext(TlsSettings settings) : settings_(std::move(settings)) {}
  Result<> refresh();

  TlsSettings settings_;
  Credential loaded_;
  Duration checked_at_{};
  std::shared_ptr<ssl_ctx_st> context_;
};

// The state of a new connection to that host, which the caller frees. It trusts the system's
// authorities.
ssl_st* new_client_connection(const std::string& host);

// Empty unless the client gave a certificate that was verified.
ClientIdentity client_identity(ssl_st* connection);

}  // namespace sublet::net
