// Carries TCP connections from a range of ports on one host to the same ports on another.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/addresses.hpp"

namespace sublet::net {

class Relay {
 public:
  static Result<Relay> listen(const std::string& host, PortRange ports);
  Relay(Relay&&) noexcept;
  Relay& operator=(Relay&&) noexcept;
  ~Relay();

  // Connects from the calling thread, and so from that thread's network namespace.
  void forward_to(const IpRange& address, const std::stop_token& stop);

 private:
  Relay();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sublet::net
