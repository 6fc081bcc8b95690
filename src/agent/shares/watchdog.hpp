// Judges each pod by what NVML and the kernel say of its processes. It is given the time and the
// readings, and says what to do. docs/shares.md has the rules in words.
#pragma once

#include <deque>

#include "agent/gpus/holders.hpp"
#include "agent/shares/arbiter.hpp"

namespace sublet::agent {

struct Ruling {
  protocol::Incident incident;  // Without its time.
  std::vector<int> to_kill;
};

class Watchdog {
 public:
  explicit Watchdog(Duration patience) : patience_(patience) {}

  std::vector<Ruling> judge(Duration now, std::span<const Activity> cards,
                            std::span<const Holder> holders,
                            const std::map<LeaseId, Attendance>& attendance);
  Restraint restraint_of(const LeaseId& lease) const;

 private:
  struct Record {
    int64_t run = 0;
    Duration judged_at{};
    Entitlement entitlement;
    Nanoseconds excess{};  // GPU time taken beyond its due, and not yet paid back.
    Restraint restraint{};
    std::optional<Duration> over_since;
    std::map<int, Duration> suspected_since;  // Of bypassing the shim, by process.
    std::set<int> seen, killed;
    std::deque<Duration> freezes, endings;
  };
  class Hearing;

  Duration patience_;
  std::map<LeaseId, Record> records_;
};

}  // namespace sublet::agent
