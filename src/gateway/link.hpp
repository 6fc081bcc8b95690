// A connection to an engine. It carries one request at a time, and is kept for the next.
#pragma once

#include "base/time.hpp"
#include "net/incoming.hpp"
#include "net/wire.hpp"

namespace sublet::gateway {

class Link final : public net::Wire::Owner, public std::enable_shared_from_this<Link> {
 public:
  class User {
   public:
    virtual ~User() = default;
    // The head has come, or more of the body. Returns whether to read on.
    virtual bool on_reply() = 0;
    virtual void on_break() = 0;
  };

  explicit Link(std::shared_ptr<net::Wire> wire);
  ~Link() override { close(); }

  void send(std::string_view request, User& user);
  // For a user that had asked it not to.
  void read_on() { wire_->read(); }
  // The user hears no more. What little is left of the reply is dropped.
  void release(Duration now);
  void close();

  bool is_open() const { return is_open_; }
  bool is_free() const { return is_open_ && reply.is_done(); }
  // An engine may close an idle connection just as a request is sent on it.
  bool may_have_been_stale() const { return uses_ > 1 && !has_heard_; }
  Duration idle_since() const { return idle_since_; }

  net::Incoming reply{net::Incoming::Kind::response};
  std::string body;

 private:
  void on_input() override;
  void on_end() override;

  std::shared_ptr<net::Wire> wire_;
  User* user_ = nullptr;
  int64_t uses_ = 0;
  bool is_open_ = true, has_heard_ = false;
  Duration idle_since_{};
};

}  // namespace sublet::gateway
