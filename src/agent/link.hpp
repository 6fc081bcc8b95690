// The agent's two standing calls to the server: the wait for news, and reports.
#pragma once

#include <condition_variable>
#include <mutex>

#include "protocol/api_client.hpp"
#include "protocol/node_link.hpp"

namespace sublet::agent {

// A large fleet's server is short of connections. So when reports are seldom, each wait ends as one
// falls due, and the two share a connection. A report of a change does not wait, and has a
// connection for itself alone. One thread may call each function.
class Link {
 public:
  explicit Link(net::ClientSettings route);

  // One is due now, and the next after that long.
  void expect_reports(Duration span);
  Result<protocol::News> await_news(int64_t generation, int64_t after, const std::stop_token& stop);
  Result<protocol::Receipt> report(const protocol::Report& report, const std::stop_token& stop);

 private:
  Duration await_turn(const std::stop_token& stop);

  const net::ClientSettings route_;
  std::timed_mutex line_mutex_;
  Duration line_timeout_{};
  protocol::ApiClient line_;
  std::optional<protocol::ApiClient> own_line_;  // For reports.

  std::mutex mutex_;
  std::condition_variable_any reported_;
  bool shares_ = false, is_owed_ = false;
  Duration due_at_{}, waits_until_{};
};

}  // namespace sublet::agent
