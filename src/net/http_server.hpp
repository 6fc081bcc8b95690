// HTTP listeners. One thread moves bytes; handlers are plain functions on a pool of workers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/addresses.hpp"
#include "net/framing.hpp"
#include "net/http.hpp"
#include "net/loop.hpp"
#include "net/tls.hpp"

namespace sublet::net {

// For a handshake, for a request to arrive once it has begun, and for a response to be taken.
constexpr Duration kTransferTime = 30s;
constexpr Duration kIdleTime = 75s;

class Handler {
 public:
  virtual ~Handler() = default;
  // Asked on the I/O thread. If true, the body is not read, so that a tunnel can carry it.
  virtual bool streams(const Request&) const { return false; }
  virtual Response handle(const Request& request) = 0;
  virtual Response refuse(const Request& request, const Refusal& refusal) = 0;
};

constexpr size_t kMostConnections = 16384;

struct ListenerSettings {
  Endpoint address;
  std::optional<TlsSettings> tls;
  size_t most_connections = kMostConnections;
  size_t most_from_one_address = 1024;
  std::vector<IpRange> proxies;  // These may have any number.
  // Nothing is read. The handler is given a request whose target is the port, and answers with a
  // tunnel or has the connection closed.
  bool is_plain = false;
  Lane* lane = nullptr;
  bool proxy_protocol = false;  // Whether `proxies` may begin with a PROXY line.
  // With workers of its own, a crowd here keeps no other listener waiting. While they are behind,
  // it takes no new connections, so that those which it has are served before they give up.
  size_t own_workers = 0;
};

class HttpServer {
 public:
  explicit HttpServer(size_t workers);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Call before `start`. Returns the port, which the system picks if it is given as 0.
  Result<int> listen(ListenerSettings settings, Handler& handler);
  // With TLS the program must ignore SIGPIPE, since OpenSSL may write to a peer that has gone.
  void start();
  Loop& loop();
  // Runs the handlers of the requests that wait on a topic again. Safe from any thread.
  void signal(const std::string& topic);
  // Stops accepting, answers the requests under way, and closes every connection.
  void stop();

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sublet::net
