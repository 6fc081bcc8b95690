// An HTTP server on loopback that answers as the test says, and remembers what it was sent.
#pragma once

#include <mutex>
#include "net/http_server.hpp"
#include "support/results.hpp"

namespace sublet {

class LocalServer final : net::Handler {
 public:
  using Answer = std::function<net::Response(const net::Request&)>;

  explicit LocalServer(Answer answer)
      : answer_(std::move(answer)), port_(must(server_.listen({{"127.0.0.1", 0}}, *this))) {
    server_.start();
  }

  std::string url(std::string_view host = "127.0.0.1") const {
    return fmt::format("http://{}:{}", host, port_);
  }
  std::vector<net::Request> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  net::Response handle(const net::Request& request) override {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    return answer_(request);
  }
  net::Response refuse(const net::Request&, const net::Refusal& refusal) override {
    return {refusal.status};
  }

  Answer answer_;
  mutable std::mutex mutex_;
  std::vector<net::Request> requests_;
  net::HttpServer server_{1};
  int port_;
};

}  // namespace sublet
