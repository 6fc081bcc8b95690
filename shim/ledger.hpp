// How much GPU memory each process of the share holds. It is a file that only this share can see,
// so allocations go on while the agent is away. Writing lies into it gains a tenant nothing: the
// watchdog reads the driver.
//
// A process holds its row by a file lock, which the kernel drops however the process ends.
#pragma once

#include <array>
#include <cstdint>

#include "driver.hpp"
#include "share.hpp"

namespace shim {

struct LedgerRow {
  // Newer drivers give a process's id in the pod, and older ones its id on the host.
  bool is(unsigned listed) const {
    return pid > 0 && (listed == pid || (host_pid > 0 && listed == host_pid));
  }

  uint32_t pid = 0;
  uint32_t host_pid = 0;
  uint64_t bytes = 0;
};
using LedgerRows = std::array<LedgerRow, contract::kMostProcesses>;

// The card's processes, as the real NVML lists them.
struct Listing {
  // False if NVML does not answer.
  bool read();
  const nvml::ProcessInfo* find(const LedgerRow& row) const;

  std::array<nvml::ProcessInfo, 8 * contract::kMostProcesses> processes;
  unsigned count = 0;
};

class Ledger {
 public:
  bool open();
  LedgerRows rows() const;
  // What the other processes hold. One that has ended counts until NVML shows its memory gone.
  uint64_t held_by_others() const;

  // The rest are for a process that uses CUDA, one thread at a time.
  bool take_row();
  const LedgerRow& own() const { return own_; }
  void set_host_pid(uint32_t pid);
  void hold(uint64_t bytes);
  // Does the same only if the share's total would then be within the limit.
  bool hold_within(uint64_t bytes, uint64_t limit);
  // What a context last turned out to take in this share.
  uint64_t context_bytes() const;
  void set_context_bytes(uint64_t bytes) const;

 private:
  bool is_live(int row) const;
  uint64_t held_by_living() const;
  uint64_t held_by_dead() const;
  bool lock(int byte, int command, short type) const;
  void write(int row, const LedgerRow& content) const;

  int file_ = -1;
  int row_ = -1;
  LedgerRow own_;
};

// The share's view of its card's memory. `real_free` is what the driver would give.
struct MemoryView {
  MemoryView(uint64_t held, uint64_t real_free);
  uint64_t total, free;
};

}  // namespace shim
