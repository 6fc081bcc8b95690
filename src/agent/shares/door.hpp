// One share's socket, and the processes that have called it. Nothing that they send, or fail to
// read, can block the agent or cost it more than a bounded amount of work.
#pragma once

#include <set>

#include "agent/shares/turns.hpp"
#include "host/files.hpp"

namespace sublet::agent {

class Door {
 public:
  static Result<Door> open(const host::Path& socket);

  // Readable when `hear` has work. -1 while the share has been sending too much.
  int source(Nanoseconds now) const;
  void hear(Nanoseconds now);
  void announce(protocol::share::Grant grant);

  int running() const;
  bool is_waiting() const;
  std::set<pid_t> callers() const;

 private:
  struct Caller {
    host::Descriptor link;
    pid_t pid = 0;
    uint8_t activity = 0;
    std::optional<protocol::share::Grant> told;
  };

  Door() = default;
  bool follow(const host::Descriptor& source) const;
  void admit();

  host::Descriptor listener_, events_;
  std::map<int, Caller> callers_;
  Nanoseconds period_began_{};
  int heard_ = 0;
};

}  // namespace sublet::agent
