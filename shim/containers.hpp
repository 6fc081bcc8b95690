// A lock, a clock and a sorted table, since the shim cannot rely on an image to have libstdc++.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

namespace shim {

struct Mutex {
  void lock() { pthread_mutex_lock(&raw); }
  void unlock() { pthread_mutex_unlock(&raw); }

  pthread_mutex_t raw = PTHREAD_MUTEX_INITIALIZER;
};
using Lock = std::lock_guard<Mutex>;

using Nanoseconds = int64_t;
constexpr Nanoseconds kMicrosecond = 1000, kMillisecond = 1000 * kMicrosecond,
                      kSecond = 1000 * kMillisecond;

inline Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// Plain rows in the order of their `key`. It is never freed, so it is safe to use during exit.
template <class Row>
class Table {
 public:
  std::span<Row> rows() const { return {rows_, count_}; }
  Row* from(uint64_t key) const {
    return std::ranges::lower_bound(rows_, rows_ + count_, key, {}, &Row::key);
  }
  Row* find(uint64_t key) const {
    Row* row = from(key);
    return row != rows_ + count_ && row->key == key ? row : nullptr;
  }

  // False if the host is out of memory.
  bool put(const Row& row) {
    take(row.key);
    if (count_ == room_) {
      void* larger = std::realloc(rows_, (2 * room_ + 16) * sizeof(Row));
      if (larger == nullptr) return false;
      rows_ = static_cast<Row*>(larger);
      room_ = 2 * room_ + 16;
    }
    Row* place = from(row.key);
    std::copy_backward(place, rows_ + count_, rows_ + count_ + 1);
    *place = row;
    ++count_;
    return true;
  }

  std::optional<Row> take(uint64_t key) {
    Row* place = find(key);
    if (place == nullptr) return std::nullopt;
    const Row row = *place;
    std::copy(place + 1, rows_ + count_--, place);
    return row;
  }

  template <class Test>
  void erase_if(Test test) {
    count_ = std::remove_if(rows_, rows_ + count_, test) - rows_;
  }

 private:
  Row* rows_ = nullptr;
  size_t count_ = 0, room_ = 0;
};

}  // namespace shim
