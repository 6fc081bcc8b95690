// What is happening on a card, as NVML and the kernel tell it.
#pragma once

#include "agent/gpus/library.hpp"

namespace sublet::agent {

struct GpuProcess {
  int pid = 0;
  int64_t bytes = 0;
  int percent = 0;     // Of the card's time in the last second.
  std::string cgroup;  // Empty if the process has gone.
  bool uses_cuda = false;
  bool under_mps = false;
  bool is_mps_server = false;
  bool is_halted = false;  // Stopped by a signal or a debugger, or on its way out.
};
SUBLET_RECORD(GpuProcess, pid, bytes, percent, cgroup, uses_cuda, under_mps, is_mps_server,
              is_halted)

struct Activity {
  std::string uuid;
  int64_t total_bytes = 0;
  int64_t reserved_bytes = 0;
  int64_t used_bytes = 0;  // Apart from `reserved_bytes`.
  std::optional<int> percent;
  std::optional<int64_t> energy_mj;
  std::optional<int64_t> sampled_at_us;  // Of the newest sample of a process's use.
  std::vector<GpuProcess> processes;
};
SUBLET_RECORD(Activity, uuid, total_bytes, reserved_bytes, used_bytes, percent, energy_mj,
              sampled_at_us, processes)

Result<Activity> read_activity(const Library& library, nvml::Device device);

// Standard output is a socket. Each byte from it gets a line of JSON on the cards that answer.
Result<> print_activity(const host::Path& driver_root);

// Reads those lines from a child, since NVML is too slow to start afresh for each.
class ActivityStream {
 public:
  static Result<ActivityStream> open(const host::Path& driver_root, Duration timeout);
  // Waits for a reading that is newer than the call.
  Result<std::vector<Activity>> next();

 private:
  ActivityStream(host::Child child, host::Descriptor lines, Duration timeout)
      : child_(std::move(child)), link_(std::move(lines)), timeout_(timeout) {}

  host::Child child_;
  host::Descriptor link_;
  Duration timeout_;
};

}  // namespace sublet::agent
