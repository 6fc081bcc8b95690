// Hears what every share's processes are doing, and tells them when to launch. Safe from any
// thread.
#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "agent/shares/door.hpp"

namespace sublet::agent {

struct Attendance {
  std::set<pid_t> callers;  // The processes that the kernel says have called the share's socket.
  Entitlement entitlement;
};

class Arbiter {
 public:
  Arbiter();

  // Lays out the share's files in `folder`, and answers on its socket there. Safe to repeat.
  Result<> add(const LeaseId& lease, const std::string& gpu, const protocol::Share& share,
               const host::Path& folder);
  void remove(const LeaseId& lease);
  void restrain(const LeaseId& lease, Restraint restraint);
  std::map<LeaseId, Attendance> attendance();

 private:
  struct Member {
    std::string gpu;
    bool takes_turns = false;
    std::shared_ptr<Door> door;
  };

  void serve(const std::stop_token& stop);
  void advance();
  Nanoseconds decide();
  void ring() const;

  std::mutex mutex_;
  std::map<LeaseId, Member> members_;
  std::map<std::string, Turns> cards_;
  host::Descriptor bell_;
  std::jthread thread_;
};

}  // namespace sublet::agent
