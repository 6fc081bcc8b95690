// Joins the server's tunnels to pods' terminals and ports. One thread at a time may use it.
#pragma once

#include <atomic>
#include <list>
#include <thread>
#include "agent/enrolment.hpp"
#include "agent/pods/pod.hpp"

namespace sublet::agent {

class Tunnels {
 public:
  Tunnels(const Settings& settings, const Identity& identity)
      : settings_(settings), identity_(identity) {}

  // Returns at once. If there is no pod, or it does not answer, the other end is told so.
  void open(const protocol::Dial& dial, std::shared_ptr<Pod> pod);
  void forget_closed();

 private:
  struct Open {
    LeaseId lease;
    std::atomic<bool> closed = false;
    std::jthread thread;
  };

  const Settings& settings_;
  const Identity& identity_;
  std::list<Open> open_;
};

}  // namespace sublet::agent
