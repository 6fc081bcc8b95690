// A blocking HTTP client that keeps its connection open. One thread at a time may use it.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/addresses.hpp"
#include "net/certificates.hpp"
#include "net/http.hpp"

namespace sublet::net {

struct ClientSettings {
  std::string base_url;
  // PEM text of the only authority to trust. Empty means those of the system.
  std::string authority;
  std::optional<Credential> credential;
  // Where to connect in place of the URL's host, with no proxy between.
  std::optional<Endpoint> connect_to;
  // Only for fetching something that is then checked against a pinned digest.
  bool unverified = false;
  Duration timeout = 60s;
  size_t most_body_bytes = SIZE_MAX;  // A longer response is cut short.
  // If set, it is asked about each address, and no proxy is used.
  std::function<bool(const IpRange&)> may_connect;
  // The SHA-256 of the server's public key, in base64, which is trusted in place of any authority.
  std::string pinned_key;
  // If set, it may change these settings before each request.
  std::function<void(ClientSettings&)> prepare;
};

class HttpClient {
 public:
  explicit HttpClient(ClientSettings settings);

  // Uses the request's method, target, headers and body. Fails only if no response came.
  Result<Response> send(const Request& request, const std::stop_token& stop = {});
  // Hands over what is at the base URL as it comes, following redirects.
  Result<> download(const std::function<Result<>(std::string_view)>& take,
                    const std::stop_token& stop);
  // Becomes the far end of a tunnel, and joins it to a socket that does not block until either
  // closes. With no socket, it only tells the other end so.
  Result<> tunnel(const std::string& target, int socket, const std::stop_token& stop,
                  Headers headers = {});

 private:
  ClientSettings settings_;
  std::shared_ptr<void> pool_;
};

}  // namespace sublet::net
