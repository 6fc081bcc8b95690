// A simulated card. Its whole state is in its device file, which every process that uses it maps.
//
// Nothing runs in the background: whoever looks at the card first brings its time up to date. A
// change is made on a copy and published in one step, so a process that is killed or frozen in the
// middle of a call holds up nobody.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

namespace sim {

using Nanoseconds = int64_t;
Nanoseconds monotonic_ns();

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr unsigned kMostClients = 96;
constexpr unsigned kSlots = 8;  // Of memory, for MIG.

// A process that uses CUDA.
struct Client {
  Nanoseconds backlog() const { return submitted - done; }

  bool present = false;
  uint8_t mps_percent = 0;  // 0 outside MPS.
  uint8_t engine = 0;       // The first slot of its MIG instance.
  uint8_t percent_busy = 0;
  uint64_t cgroup = 0;  // The inode of its folder.
  uint64_t bytes = 0;
  uint64_t managed_bytes = 0;  // Neither listed by process nor held to a cgroup's limit.
  // Its kernels run one after another, so a point in its work is a total of their durations.
  Nanoseconds submitted = 0, done = 0, done_at_sample = 0, ran_until = 0;
};

struct Engine {
  uint8_t profile = 0;  // Of the MIG instance that starts at this slot, from 1.
  bool has_compute_instance = false;
  uint8_t current = 0;
  Nanoseconds slice_left = 0, switch_left = 0;
};

struct CgroupLimit {
  uint64_t cgroup = 0, soft = 0, hard = 0;
};

struct CardState {
  // Runs the clients' kernels, in time slices, up to `now`.
  void advance(Nanoseconds now);
  uint64_t bytes_in_use() const;
  uint64_t bytes_of_cgroup(uint64_t cgroup) const;
  uint64_t bytes_of_engine(unsigned engine) const;
  CgroupLimit* limit_of(uint64_t cgroup);

  Nanoseconds clock = 0, powered = 0, busy = 0, busy_at_sample = 0, sampled_at = 0;
  unsigned percent_busy = 0;
  bool mig = false;
  std::array<Engine, kSlots> engines;
  std::array<CgroupLimit, 16> limits;
  unsigned count = 0;  // No client from here on is present.
  std::array<Client, kMostClients> clients;
};

class SharedCard {
 public:
  enum class Use { cuda, management };
  enum class Dead { ignore, clear_away };
  static const size_t kFileSize;

  // Null if the file is not a card, or has no seat left. It stays open until the process ends.
  static SharedCard* open(const std::string& device, Use use);

  unsigned seat() const { return seat_; }
  // As the caller's namespace numbers it; 0 if it is not visible there, and -1 if it has ended.
  pid_t process_in(unsigned seat) const;

  // `change` may be run more than once.
  template <class Change>
  auto update(Dead dead, Change change) {
    const std::scoped_lock lock(mutex_);
    for (;;) {
      auto result = change(begin(dead));
      if (commit()) return result;
    }
  }
  CardState look() {
    return update(Dead::clear_away, [](const CardState& state) { return state; });
  }

 private:
  struct Mapping;
  SharedCard(int file, Mapping* mapping, unsigned seat)
      : file_(file), mapping_(mapping), seat_(seat) {}
  CardState& begin(Dead dead);
  bool commit();

  int file_;
  Mapping* mapping_;
  unsigned seat_;
  std::mutex mutex_;
  uint64_t head_ = 0;
  unsigned draft_ = 0;
};

// What the driver knows a cgroup by. 0 if there is no such folder.
uint64_t cgroup_at(const std::string& folder);
uint64_t own_cgroup();

}  // namespace sim
