// Changes to a card, each made by a child that can be killed.
#pragma once

#include "agent/gpus/mig.hpp"

namespace sublet::agent {

struct Change;

class CardChanges {
 public:
  CardChanges(host::Path driver_root, Duration timeout, std::string gpu)
      : driver_root_(std::move(driver_root)), timeout_(timeout), gpu_(std::move(gpu)) {}

  // The driver's own limit for a cgroup, which is then read back. `soft` is what it guarantees.
  Result<> limit_memory(std::string_view cgroup, int64_t soft, int64_t hard) const;
  Result<mig::Instance> create_instance(int64_t eighths, int first_eighth) const;
  Result<> remove_instance(int first_eighth) const;

 private:
  Result<std::string> ask(Change change) const;

  host::Path driver_root_;
  Duration timeout_;
  std::string gpu_;
};

// The child's side: takes the change as JSON, and returns its answer.
Result<std::string> make_change_here(const host::Path& driver_root, std::string_view request);

}  // namespace sublet::agent
