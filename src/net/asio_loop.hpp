// The Loop of an HttpServer. Private to net/.
#pragma once

#include "net/loop.hpp"
#include "net/switchboard.hpp"

namespace sublet::net {

class AsioLoop final : public Loop {
 public:
  AsioLoop(asio::io_context& io, Switchboard& switchboard, Offload offload)
      : io_(io), switchboard_(switchboard), offload_(std::move(offload)) {}

  void post(Action action) override;
  void after(Duration span, Action action) override;
  void offload(Action work, Action done) override;
  void connect(const Url& url, Connected connected) override;
  void meet(const std::string& tunnel, Connected connected) override;

 private:
  Task<> run_offloaded(Action work, Action done);
  Task<Result<std::shared_ptr<Wire>>> open(Url url);
  Task<Result<std::shared_ptr<Wire>>> take(std::string tunnel);
  void deliver(Task<Result<std::shared_ptr<Wire>>> opening, Connected connected);

  asio::io_context& io_;
  Switchboard& switchboard_;
  Offload offload_;
};

}  // namespace sublet::net
