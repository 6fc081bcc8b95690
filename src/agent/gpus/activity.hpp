// What is happening on a card, as NVML and the kernel tell it.
#pragma once

#include "agent/gpus/readings.hpp"

namespace sublet::agent {

struct GpuProcess {
  int pid = 0;
  int64_t bytes = 0;
  int percent = 0;     // Of the card's time in the last second.
  std::string cgroup;  // Empty if the process has gone.
  bool uses_cuda = false;
  bool under_mps = false;
  bool is_mps_server = false;
  bool is_halted = false;       // Stopped by a signal or a debugger, or on its way out.
  int64_t born = 0;             // In ticks since the boot. It tells apart two that have had one id.
  std::optional<int> instance;  // Of MIG.
};
SUBLET_RECORD(GpuProcess, pid, bytes, percent, cgroup, uses_cuda, under_mps, is_mps_server,
              is_halted, born, instance)

struct Activity {
  std::string uuid;
  int64_t total_bytes = 0;
  int64_t reserved_bytes = 0;
  int64_t used_bytes = 0;  // Apart from `reserved_bytes`.
  std::optional<int> percent;
  std::optional<int64_t> energy_mj;
  std::optional<int64_t> sampled_at_us;  // Of the newest sample of a process's use.
  std::vector<GpuProcess> processes;
  std::optional<int> memory_percent;  // Of the time, in which its memory was read or written.
};
SUBLET_RECORD(Activity, uuid, total_bytes, reserved_bytes, used_bytes, percent, energy_mj,
              sampled_at_us, processes, memory_percent)

Result<Activity> read_activity(const Library& library, nvml::Device device);

// Of each card that answers.
Result<> print_activity(const host::Path& driver_root);

class ActivityStream : public Readings<std::vector<Activity>> {
 public:
  static Result<ActivityStream> open(const host::Path& driver_root, Duration timeout) {
    return ActivityStream{{TRY(ReadingLines::open("gpu-activity", driver_root, timeout))}};
  }
};

}  // namespace sublet::agent
