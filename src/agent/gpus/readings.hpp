// Readings from a child that keeps NVML open, since it is too slow to start afresh for each.
#pragma once

#include "agent/gpus/library.hpp"

namespace sublet::agent {

// In the child, whose standard output is a socket. Each byte from it gets a line.
Result<> answer_each_request(const std::function<Result<std::string>()>& read_line);

class ReadingLines {
 public:
  static Result<ReadingLines> open(std::string verb, const host::Path& driver_root,
                                   Duration timeout);
  Result<std::string> next();

 private:
  ReadingLines(host::Child child, host::Descriptor link, host::Descriptor errors, Duration timeout)
      : child_(std::move(child)),
        link_(std::move(link)),
        errors_(std::move(errors)),
        timeout_(timeout) {}

  host::Child child_;
  host::Descriptor link_, errors_;
  Duration timeout_;
};

template <class T>
struct Readings {
  // Waits for one that is newer than the call.
  Result<T> next() { return json::parse<T>(TRY(lines.next())); }

  ReadingLines lines;
};

// Tells of each Xid that NVML reports, for as long as `goes_on` holds.
Result<> follow_xids(const host::Path& driver_root, Duration timeout,
                     const std::function<bool()>& goes_on,
                     const std::function<void(std::string_view gpu, int xid)>& tell);

}  // namespace sublet::agent
