// Carries TCP connections from some ports to somewhere else.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/addresses.hpp"

namespace sublet::net {

class Relay {
 public:
  static Result<Relay> listen(const std::string& host, PortRange ports);
  // From a socket that another process listens on, and has handed down.
  static Result<Relay> adopt(int listener);
  Relay(Relay&&) noexcept;
  Relay& operator=(Relay&&) noexcept;
  ~Relay();

  // Connects from the calling thread, and so from that thread's network namespace.
  // `port_for` is asked about each connection, and is given the port that it came to.
  void forward_to(const IpRange& address, const std::stop_token& stop,
                  const std::function<int(int)>& port_for = std::identity());
  // Of its first port, to hand down.
  int listener() const;

 private:
  Relay();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sublet::net
