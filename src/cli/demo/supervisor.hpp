// Keeps the demo's server and agents running as children.
#pragma once

#include <list>

#include "host/process.hpp"

namespace sublet::cli {

class Supervisor {
 public:
  Supervisor() = default;
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() { stop_all(); }

  // Runs this program with those arguments, appending its output to the log.
  Result<> add(const host::Arguments& arguments, const host::Path& log);
  // Restarts whatever has ended. Fails, with the end of its log, if a child keeps giving up.
  Result<> tend();
  void stop_all();
  // In the order in which they were added.
  std::vector<int> pids() const;

 private:
  struct Entry {
    host::Command command;
    host::Path log;
    std::optional<host::Child> child;
    Duration started_at{};
    int quick_failures = 0;
  };
  static Result<> start(Entry& entry);

  std::list<Entry> entries_;
};

}  // namespace sublet::cli
