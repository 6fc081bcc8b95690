#include "card.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>

namespace sim {
namespace {

constexpr unsigned kSeats = 128;

// A seat is held by a lock on its byte, which the kernel drops when the process ends.
flock lock_on(unsigned seat) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = seat, .l_len = 1};
}

pid_t holder_of(int file, unsigned seat) {
  flock lock = lock_on(seat);
  // Unlike F_GETLK, this sees the caller's own locks too.
  if (fcntl(file, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return -1;
  return std::max(lock.l_pid, 0);
}

}  // namespace

struct SharedCard::Mapping {
  std::atomic<uint64_t> head;  // A count of changes, and in its low byte the current copy.
  std::array<CardState, size_t{2} * kSeats> copies;  // Each seat writes only its own two.
};
const size_t SharedCard::kFileSize = sizeof(Mapping);

Nanoseconds monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

SharedCard* SharedCard::open(const std::string& device, Use use) {
  // Never closed, since that would drop the seats that this process holds through other libraries.
  const int file = ::open(device.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0 || lseek(file, 0, SEEK_END) != static_cast<off_t>(kFileSize)) return nullptr;
  void* memory = mmap(nullptr, kFileSize, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return nullptr;
  for (unsigned seat = use == Use::cuda ? 0 : kMostClients;
       seat < (use == Use::cuda ? kMostClients : kSeats); ++seat) {
    flock lock = lock_on(seat);
    if (holder_of(file, seat) < 0 && fcntl(file, F_SETLK, &lock) == 0)
      return new SharedCard(file, static_cast<Mapping*>(memory), seat);
  }
  return nullptr;
}

pid_t SharedCard::process_in(unsigned seat) const { return holder_of(file_, seat); }

CardState& SharedCard::begin(Dead dead) {
  for (;;) {
    head_ = mapping_->head.load();
    const CardState& current = mapping_->copies[head_ & 0xFF];
    draft_ = 2 * seat_ + ((head_ & 0xFF) == 2UL * seat_ ? 1 : 0);
    CardState& draft = mapping_->copies[draft_];
    const unsigned count = std::min(current.count, kMostClients);
    std::memcpy(static_cast<void*>(&draft), &current,
                offsetof(CardState, clients) + count * sizeof(Client));
    std::atomic_thread_fence(std::memory_order_acquire);
    if (mapping_->head.load() != head_) continue;

    draft.count = count;
    draft.advance(monotonic_ns());
    for (unsigned seat = 0; dead == Dead::clear_away && seat < count; ++seat) {
      if (draft.clients[seat].present && seat != seat_ && process_in(seat) < 0)
        draft.clients[seat] = {};
    }
    while (draft.count > 0 && !draft.clients[draft.count - 1].present) --draft.count;
    return draft;
  }
}

bool SharedCard::commit() {
  return mapping_->head.compare_exchange_strong(head_, ((head_ | 0xFF) + 1) | draft_);
}

uint64_t CardState::bytes_in_use() const {
  uint64_t bytes = 0;
  for (unsigned i = 0; i < count; ++i) bytes += clients[i].bytes + clients[i].managed_bytes;
  return bytes;
}

uint64_t CardState::bytes_of_cgroup(uint64_t cgroup) const {
  uint64_t bytes = 0;
  for (unsigned i = 0; i < count; ++i) bytes += clients[i].cgroup == cgroup ? clients[i].bytes : 0;
  return bytes;
}

uint64_t CardState::bytes_of_engine(unsigned engine) const {
  uint64_t bytes = 0;
  for (unsigned i = 0; i < count; ++i)
    bytes += clients[i].engine == engine ? clients[i].bytes + clients[i].managed_bytes : 0;
  return bytes;
}

CgroupLimit* CardState::limit_of(uint64_t cgroup) {
  auto* limit = std::ranges::find(limits, cgroup, &CgroupLimit::cgroup);
  return limit == limits.end() ? nullptr : limit;
}

uint64_t cgroup_at(const std::string& folder) {
  struct stat info{};
  return stat(folder.c_str(), &info) == 0 ? info.st_ino : 0;
}

// NVIDIA's driver needs cgroup v2. This one also takes v1's memory hierarchy.
uint64_t own_cgroup() {
  std::ifstream lines("/proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    const std::string path = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.contains(":memory:")) return cgroup_at("/sys/fs/cgroup/memory" + path);
    if (line.starts_with("0::")) return cgroup_at("/sys/fs/cgroup" + path);
  }
  return 0;
}

}  // namespace sim
