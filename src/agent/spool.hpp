// Evidence that the server has not yet acknowledged, kept on disk. It holds intervals, so it does
// not grow while a healthy node is cut off.
#pragma once

#include <mutex>

#include "host/files.hpp"
#include "protocol/node_link.hpp"

namespace sublet::agent {

struct SpoolEntry {
  protocol::Evidence evidence;
  bool open = true;  // The next healthy sample may extend it.
  int64_t checked_until_ms = 0;
};
SUBLET_RECORD(SpoolEntry, evidence, open, checked_until_ms)

struct SpoolContent {
  int64_t sequence = 0;
  Duration report_every = 5s;
  std::vector<SpoolEntry> entries;
};
SUBLET_RECORD(SpoolContent, sequence, report_every, entries)

class Spool {
 public:
  // With no file, it is kept only in memory.
  Spool(host::Path file, std::string boot);

  // Time is covered only between two healthy samples that are close together. The time that
  // the checks behind a sample `took` does not count against that.
  void sample(const LeaseId& lease, int64_t run, bool healthy, Duration at, Duration took = 0s);
  // A fault came at exactly that time, which may be before the last sample or after it.
  void end_at(const LeaseId& lease, Duration at);
  // The agent itself kept the checks waiting for that long.
  void excuse(Duration span);
  // Gives the report its sequence number, boot and evidence.
  void fill(protocol::Report& report);
  void acknowledge(const protocol::Report& report, const protocol::Receipt& receipt);
  void save();
  // For one that is kept in memory, when the simulated machine starts again.
  void restart(std::string boot);
  Duration report_every() const;

 private:
  host::Path file_;
  std::string boot_;
  mutable std::mutex mutex_;
  SpoolContent content_;
};

}  // namespace sublet::agent
