#include "ledger.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

namespace shim {
namespace {

// After the rows come the size of a context, and the lock that makes a check and a write one step.
constexpr int kSpareRow = contract::kMostProcesses;
constexpr uint64_t kPage = uint64_t{2} << 20;

constexpr off_t offset_of(int row) { return row * static_cast<off_t>(sizeof(LedgerRow)); }

nvml::Device own_card() {
  static constinit std::atomic<nvml::Device> known = nullptr;
  nvml::Device card = known;
  if (card == nullptr && real::nvmlInit_v2() == nvml::kSuccess &&
      real::nvmlDeviceGetHandleByUUID(limits()->gpu, &card) == nvml::kSuccess)
    known = card;
  return known;
}

}  // namespace

bool Listing::read() {
  nvml::Device card = own_card();
  unsigned plain = processes.size();
  if (card == nullptr || real::nvmlDeviceGetComputeRunningProcesses_v3(
                             card, &plain, processes.data()) != nvml::kSuccess)
    return false;
  unsigned served = processes.size() - plain;
  const bool has_mps =
      limits()->mps_percent > 0 && real::nvmlDeviceGetMPSComputeRunningProcesses_v3(
                                       card, &served, processes.data() + plain) == nvml::kSuccess;
  count = plain + (has_mps ? served : 0);
  return true;
}

const nvml::ProcessInfo* Listing::find(const LedgerRow& row) const {
  for (const LedgerRow& known_as : {LedgerRow{row.host_pid}, row}) {
    for (unsigned i = 0; i < count; ++i) {
      if (known_as.is(processes[i].pid) && processes[i].used_memory != ~0ULL) return &processes[i];
    }
  }
  return nullptr;
}

bool Ledger::open() {
  if (file_ >= 0) return true;
  Path path{};
  std::snprintf(path.data(), path.size(), "%.400s/rows",
                beside_shim(contract::kLedgerFolder).data());
  // Never closed, since closing any descriptor of a file drops the process's locks on it.
  file_ = ::open(path.data(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  // The pod's other users need it too, whatever this one's umask.
  fchmod(file_, 0666);
  return file_ >= 0;
}

LedgerRows Ledger::rows() const {
  LedgerRows all{};
  return pread(file_, all.data(), sizeof all, 0) < 0 ? LedgerRows() : all;
}

bool Ledger::lock(int byte, int command, short type) const {
  flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  while (fcntl(file_, command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return command != F_OFD_GETLK || range.l_type != F_UNLCK;
}

// Unlike F_GETLK, this also sees the row that the process holds through the other library.
bool Ledger::is_live(int row) const { return lock(row, F_OFD_GETLK, F_WRLCK); }

void Ledger::write(int row, const LedgerRow& content) const {
  if (pwrite(file_, &content, sizeof content, offset_of(row)) < 0)
    std::perror("sublet: cannot write the GPU share's ledger");
}

uint64_t Ledger::held_by_living() const {
  uint64_t bytes = 0;
  const LedgerRows all = rows();
  for (int row = 0; row < kSpareRow; ++row) {
    if (row != row_ && all[row].bytes > 0 && is_live(row)) bytes += all[row].bytes;
  }
  return bytes;
}

uint64_t Ledger::held_by_dead() const {
  uint64_t bytes = 0;
  Listing listing;
  bool listed = false;
  const LedgerRows all = rows();
  for (int row = 0; row < kSpareRow; ++row) {
    if (all[row].pid == 0 || is_live(row)) continue;
    listed = listed || listing.read();
    if (const nvml::ProcessInfo* lingering = listing.find(all[row])) {
      bytes += lingering->used_memory;
    } else if (row_ >= 0 && lock(row, F_SETLK, F_WRLCK)) {
      write(row, {});
      lock(row, F_SETLK, F_UNLCK);
    }
  }
  return bytes;
}

uint64_t Ledger::held_by_others() const { return held_by_living() + held_by_dead(); }

bool Ledger::take_row() {
  const LedgerRows all = rows();
  // The row of a process that has ended is taken last, since its memory may still be there.
  for (const bool unused_only : {true, false}) {
    for (int row = 0; row < kSpareRow && row_ < 0; ++row) {
      if ((all[row].pid == 0 || !unused_only) && lock(row, F_SETLK, F_WRLCK)) row_ = row;
    }
  }
  own_.pid = getpid();
  if (row_ >= 0) write(row_, own_);
  return row_ >= 0;
}

void Ledger::set_host_pid(uint32_t pid) {
  own_.host_pid = pid;
  write(row_, own_);
}

void Ledger::hold(uint64_t bytes) {
  if (std::exchange(own_.bytes, bytes) != bytes) write(row_, own_);
}

bool Ledger::hold_within(uint64_t bytes, uint64_t limit) {
  // Before the lock, which is never held during a call into the driver.
  const uint64_t dead = held_by_dead();
  lock(kSpareRow, F_SETLKW, F_WRLCK);
  const bool fits = dead + held_by_living() + bytes <= limit;
  if (fits) hold(bytes);
  lock(kSpareRow, F_SETLK, F_UNLCK);
  return fits;
}

uint64_t Ledger::context_bytes() const {
  LedgerRow spare;
  return pread(file_, &spare, sizeof spare, offset_of(kSpareRow)) < 0 ? 0 : spare.bytes;
}

void Ledger::set_context_bytes(uint64_t bytes) const { write(kSpareRow, {.bytes = bytes}); }

// In whole pages, so that all of what is reported free can be allocated.
MemoryView::MemoryView(uint64_t held, uint64_t real_free)
    : total(limits()->memory_bytes),
      free(std::min(total - std::min(held, total), real_free) / kPage * kPage) {}

}  // namespace shim
