// One process's side of the simulated CUDA driver: its cards, and the objects that it has made.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "../card.hpp"
#include "../driver.hpp"
#include "cuda.hpp"

namespace sim {

using namespace sublet::cuda;

constexpr uint64_t round_up(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

struct Gpu {
  struct Room {
    uint64_t free, total;
  };
  Room room();
  bool take(uint64_t bytes, bool managed);
  void give_back(uint64_t bytes, bool managed);
  // Returns the point in the process's work at which it ends.
  Nanoseconds submit(Nanoseconds duration);
  Client progress();

  Card card;
  SharedCard* shared = nullptr;
  uint64_t instance_bytes = 0;  // 0 outside MIG.
  Nanoseconds submitted = 0;
  std::deque<Nanoseconds> queue;  // Where each launch that may still be running ends.
  Handle primary = nullptr;
  int primary_users = 0;
  Handle default_pool = nullptr;
  uint64_t graph_reserved = 0, graph_used = 0;
};

// Memory on a card, until this is destroyed.
class Backing {
 public:
  Backing(Gpu* gpu = nullptr, bool managed = false) : gpu_(gpu), managed_(managed) {}
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  ~Backing() { resize(0); }

  // With no card it is the host's memory, of which there is always enough.
  bool resize(uint64_t bytes);
  uint64_t bytes() const { return bytes_; }

 private:
  Gpu* gpu_;
  bool managed_;
  uint64_t bytes_ = 0;
};

struct Object {
  virtual ~Object() = default;
  Handle context = nullptr;  // With which it is destroyed.
};

struct Context : Object {
  explicit Context(Gpu* gpu) : gpu(gpu), own(gpu), stacks(gpu) {}
  Gpu* gpu;
  Backing own, stacks;
  size_t stack_size = 1024;
};

// An allocation, an array or a module.
struct Block : Object {
  explicit Block(Gpu* gpu, bool managed = false) : backing(gpu, managed) {}
  Backing backing;
};

struct Node : Object {
  Nanoseconds duration = 0;
  uint64_t allocates = 0;
  Pointer address = 0;
  bool freed = false;  // By the graph itself.
};

struct Graph : Object {
  std::vector<Handle> nodes;
};

struct Stream : Object {
  Nanoseconds mark = 0;
  Handle capture = nullptr;  // The graph.
  bool spoilt = false;
};

struct Process {
  template <class T>
  T* find(uint64_t id) {
    const auto found = objects.find(id);
    return found == objects.end() ? nullptr : dynamic_cast<T*>(found->second.get());
  }
  template <class T>
  T* find(Handle handle) {
    return find<T>(id_of(handle));
  }

  // Ids are never used twice, and serve as addresses too.
  uint64_t add(std::unique_ptr<Object> object, Handle context, uint64_t span = 0);
  template <class T>
  Status remove(auto id) {
    return find<T>(id) != nullptr && objects.erase(id_of(id)) > 0 ? kSuccess : kInvalidHandle;
  }

  static uint64_t id_of(Handle handle) { return reinterpret_cast<uint64_t>(handle); }
  static uint64_t id_of(uint64_t id) { return id; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is only ever compared.
  static Handle handle_of(uint64_t id) { return reinterpret_cast<Handle>(id); }

  Gpu* gpu(Device device) {
    return device >= 0 && device < std::ssize(gpus) ? &gpus[device] : nullptr;
  }
  // The calling thread's.
  static std::vector<Handle>& context_stack();
  static Handle current() { return context_stack().empty() ? nullptr : context_stack().back(); }
  Gpu* gpu_of(Handle context);
  // A default stream is the current context's.
  Stream* stream(Handle handle);

  std::mutex mutex;
  bool forked = false;
  int cuda_version = 0;
  std::deque<Gpu> gpus;
  std::map<uint64_t, std::unique_ptr<Object>> objects;
  std::map<Handle, Stream> default_streams;
  uint64_t next_id = uint64_t{1} << 40;
};

Process& process();
Status start_driver();

// Runs an entry point's body with the process locked.
template <class Body>
Status enter(Body body) {
  Process& self = process();
  if (self.forked) return kNotInitialised;
  const std::scoped_lock lock(self.mutex);
  return self.gpus.empty() ? kNotInitialised : body(self);
}

// The same, for a call that needs a current context. The body gets its card too.
template <class Body>
Status in_context(Body body) {
  return enter([&](Process& self) {
    Gpu* gpu = self.gpu_of(Process::current());
    return gpu == nullptr ? kInvalidContext : body(self, *gpu);
  });
}

template <class T, class V>
Status give(T* out, V value) {
  if (out == nullptr) return kInvalidValue;
  *out = static_cast<T>(value);
  return kSuccess;
}

// Unlocks the process while it sleeps.
void await(Process& self, Gpu& gpu, Nanoseconds mark);
// Empty if the handle is no kernel's.
std::optional<Nanoseconds> duration_of(Process& self, Handle function, int64_t first_parameter);
// Runs work in a stream, or adds it to the graph that the stream is capturing.
Status enqueue(Process& self, Handle stream, Nanoseconds duration);
Handle add_node(Process& self, Handle graph, Nanoseconds duration, uint64_t allocates);
// What a synchronisation does to pools.
void release_spare_memory(Process& self);

}  // namespace sim

#define SUBLET_DECLARE(name, ...) \
  extern "C" __attribute__((visibility("default"))) sublet::cuda::signature::name name;
SUBLET_CUDA_FUNCTIONS(SUBLET_DECLARE)
#undef SUBLET_DECLARE
