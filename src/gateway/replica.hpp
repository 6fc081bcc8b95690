// One engine: its connections, whether it is ready, and how busy it is.
#pragma once

#include "control/inference/figures.hpp"
#include "gateway/link.hpp"
#include "net/loop.hpp"

namespace sublet::gateway {

// Asks a node for a tunnel to a lease's engine, and returns its id. It may block.
using Dial = std::function<Result<std::string>(const LeaseId&)>;

class Replica final : public Link::User, public std::enable_shared_from_this<Replica> {
 public:
  using Connected = std::function<void(Result<std::shared_ptr<Link>>)>;

  Replica(net::Loop& loop, const std::string& upstream);
  Replica(net::Loop& loop, const LeaseId& lease, Dial dial);

  // Null if it has none.
  std::shared_ptr<Link> take_idle_link();
  void connect(Connected connected);
  void keep(std::shared_ptr<Link> link, Duration now);
  void close_links();

  // Appends a request's head.
  void write_head(std::string_view path, size_t body_size, std::string& out) const;
  void set_key(std::string_view key);

  // Each returns a clock that runs at the speed of one request's share of the replica.
  double begin_request();
  double end_request();

  // It is probed until it answers.
  void mark_down(std::string_view why);
  void tend(Duration now);

  std::string name;  // Its URL or its lease's id.
  std::optional<LeaseId> lease;
  std::string version;
  bool is_up = false, is_draining = false;
  int64_t in_flight = 0;

 private:
  double advance_share_clock();
  void probe(std::shared_ptr<Link> link);
  void end_probe(bool is_ready, std::string_view why);
  bool on_reply() override;
  void on_break() override;

  net::Loop& loop_;
  net::Url url_;
  Dial dial_;
  std::string headers_;
  std::vector<std::shared_ptr<Link>> idle_;
  std::shared_ptr<Link> probe_;
  bool is_probing_ = false, is_closed_ = false;
  int failed_probes_ = 0;
  Duration probed_at_{};
  double share_clock_ = 0;
  std::chrono::steady_clock::time_point share_at_;
};

}  // namespace sublet::gateway
