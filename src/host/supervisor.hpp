// Keeps programs running as children.
#pragma once

#include <list>

#include "host/process.hpp"

namespace sublet::host {

class Supervisor {
 public:
  // A log that grows past that is emptied.
  explicit Supervisor(uintmax_t most_log_bytes = UINTMAX_MAX) : most_log_bytes_(most_log_bytes) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() { stop_all(); }

  // Its output is appended to the log.
  Result<> add(const Arguments& arguments, const Path& log);
  // Restarts whatever has ended. Fails, with the end of its log, if a child keeps giving up.
  Result<> tend();
  void stop_all();
  // In the order in which they were added.
  std::vector<int> pids() const;

 private:
  struct Entry {
    Command command;
    Path log;
    std::optional<Child> child;
    Duration started_at{};
    int quick_failures = 0;
  };
  static Result<> start(Entry& entry);

  uintmax_t most_log_bytes_;
  std::list<Entry> entries_;
};

}  // namespace sublet::host
