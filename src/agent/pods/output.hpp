// Sends what pods print to the server. Safe from any thread.
#pragma once

#include <mutex>

#include "agent/layout.hpp"
#include "protocol/api_client.hpp"

namespace sublet::agent {

// The text in whole records of Podman's log format, and the number of bytes that they took up.
std::pair<std::string, size_t> decode_output(std::string_view records);

class OutputSender {
 public:
  OutputSender(const Layout& layout, protocol::ApiClient client)
      : layout_(layout), client_(std::move(client)) {}

  // Sends one piece from where the last left off. Returns whether there was any.
  Result<bool> send_some(const LeaseId& lease, const std::stop_token& stop);

 private:
  const Layout& layout_;
  std::mutex mutex_;
  protocol::ApiClient client_;
};

}  // namespace sublet::agent
