// The probes that run beside the survey: the kernel's log, NVML's events, and the host's parts and
// services. Each has a thread, so one that hangs holds up no other.
#pragma once

#include <deque>

#include "agent/health/kernel_tail.hpp"
#include "agent/pods/workshop.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::agent {

class Monitor {
 public:
  // `on_news` is called when the fault log has changed.
  Monitor(const Workshop& shop, planning::XidTable table, std::function<void()> on_news)
      : shop_(shop), table_(std::move(table)), on_news_(std::move(on_news)) {}

  // Reads what the kernel has logged since the last agent, before it returns.
  [[nodiscard]] std::vector<std::jthread> start();
  // The kernel's latest lines on GPUs, PCIe, NICs and drives.
  std::string recent_lines() const;

 private:
  bool read_kernel_log(planning::KernelLog& reader);
  void follow_events(const std::stop_token& stop);
  Result<> read_events(const std::stop_token& stop);
  void probe_host(const std::stop_token& stop);
  void probe_services(const std::stop_token& stop);
  bool take(const planning::LogFinding& finding, Duration at, int64_t count);
  std::optional<LeaseId> author_of(const std::string& gpu, std::optional<int> pid) const;

  const Workshop& shop_;
  const planning::XidTable table_;
  std::function<void()> on_news_;
  std::optional<KernelTail> tail_;
  mutable std::mutex mutex_;
  std::deque<std::string> recent_;
};

}  // namespace sublet::agent
