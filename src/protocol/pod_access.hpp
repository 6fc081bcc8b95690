// Looking into a running pod: its GPUs' use, its terminal and its HTTP ports.
#pragma once

#include "base/shape.hpp"

namespace sublet::protocol {

struct GpuUse {
  std::string uuid;
  std::optional<int> percent;
  int64_t memory_used_bytes = 0;
  int64_t memory_bytes = 0;

  static constexpr Note kNotes[] = {
      {"percent",
       "The part of the whole card's time with a kernel of the lease running, if the driver says. "
       "For a share it is an estimate. It is never billed."},
      {"memory_bytes", "What the lease may use: the card's, or its share's."}};
};
SUBLET_RECORD(GpuUse, uuid, percent, memory_used_bytes, memory_bytes)

struct UseSample {
  Time at;
  std::vector<GpuUse> gpus;
};
SUBLET_RECORD(UseSample, at, gpus)

struct UseQuery {
  std::optional<Duration> span;

  static constexpr Note kNotes[] = {{"span", "How far back to look: `1h` unless given."}};
};
SUBLET_RECORD(UseQuery, span)

struct LeaseUse {
  Time from;
  Time to;
  int64_t step_seconds = 0;
  std::vector<UseSample> samples;

  static constexpr Note kNotes[] = {
      {"samples",
       "At most one a step, with its mean use and its peak memory. Time with no report has none."}};
};
SUBLET_RECORD(LeaseUse, from, to, step_seconds, samples)

struct NewPortLink {
  int port = 0;
  std::optional<std::string> path;
};
SUBLET_RECORD(NewPortLink, port, path)

struct PortLink {
  std::string url;
  std::string origin;

  static constexpr Note kNotes[] = {
      {"url", "Signs a browser in to the port. It works once, within a minute."},
      {"origin", "Programs call this with their API key."}};
};
SUBLET_RECORD(PortLink, url, origin)

}  // namespace sublet::protocol
