// How much GPU memory this process holds. What the shim can size, it counts before the driver is
// called. The rest, such as contexts and modules, is whatever more NVML shows for the process.
#pragma once

#include "../containers.hpp"
#include "../ledger.hpp"
#include "hooks.hpp"

namespace shim {

// Keeps a place in the account around one call into the driver. No lock is held meanwhile.
class Change {
 public:
  Change();
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change();

  // Before the call. Trims the pools before it gives up.
  bool reserve(uint64_t bytes);
  // After it: memory of known size has come or gone. NVML does not list managed memory.
  void count(int64_t bytes, bool managed = false);
  // After it: measures the process afresh, and says whether the share is within its limit.
  bool measure();
  // By how much `measure` found the memory of unknown size to have grown.
  int64_t unseen_growth() const { return growth_; }

 private:
  int64_t reserved_ = 0;
  int64_t growth_ = 0;
};

namespace account {

bool open();
void set_host_pid(uint32_t pid);
MemoryView view(uint64_t real_free);
uint64_t context_bytes();
void set_context_bytes(uint64_t bytes);

}  // namespace account

// For a call that makes something of a size that cannot be known beforehand.
template <class Make, class Undo>
Status make_measured(uint64_t at_least, Make make, Undo undo) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  if (!change.reserve(at_least)) return kOutOfMemory;
  const Status status = make();
  if (status != kSuccess || change.measure()) return status;
  undo();
  change.measure();
  return kOutOfMemory;
}

// For a call that may free something of unknown size.
template <class Unmake>
Status unmake_measured(Unmake unmake) {
  if (join() != kSuccess) return unmake();
  Change change;
  const Status status = unmake();
  change.measure();
  return status;
}

}  // namespace shim
