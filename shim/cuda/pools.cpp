#include "pools.hpp"

#include "allocations.hpp"

using namespace shim;

namespace {

enum class Kind { device, managed, host };

struct Pool {
  uint64_t key;
  Handle handle;
  Kind kind;
};

// A pod has one GPU.
constexpr Device kDevice = 0;

constinit Mutex mutex;
constinit Table<Pool> table;
constinit std::atomic<bool> has_graph_memory = false;

uint64_t attribute(Handle pool, unsigned which) {
  uint64_t value = 0;
  return real::cuMemPoolGetAttribute(pool, which, &value) == kSuccess ? value : 0;
}

Status remember(Status status, const Handle* pool, unsigned type, const Location* location) {
  if (status != kSuccess) return status;
  const Lock lock(mutex);
  table.put({key_of(*pool), *pool,
             type == kManaged              ? Kind::managed
             : location->type == kOnDevice ? Kind::device
                                           : Kind::host});
  return status;
}

// One that the shim has not seen made is the device's own.
bool is_charged(Handle pool) {
  const Lock lock(mutex);
  if (const Pool* known = table.find(key_of(pool))) return known->kind != Kind::host;
  uint64_t value = 0;
  return real::cuMemPoolGetAttribute(pool, kPoolReserved, &value) == kSuccess &&
         table.put({key_of(pool), pool, Kind::device});
}

template <class Allocate>
Status allocate(const Pointer* out, size_t bytes, Handle pool, Handle stream, Allocate call) {
  if (const Status status = join(); status != kSuccess) return status;
  if (is_capturing(stream) || !is_charged(pool)) return call();
  const auto undo = [&] {
    real::cuMemFreeAsync(*out, stream);
    real::cuStreamSynchronize(stream);
    pools::trim();
  };
  const uint64_t had = attribute(pool, kPoolReserved);
  const uint64_t spare = had - std::min(had, attribute(pool, kPoolUsed));
  if (spare < bytes) return make_measured(bytes, call, undo);
  // The usual case, which costs no look at the ledger unless the pool grew all the same.
  const Status status = call();
  if (status != kSuccess || attribute(pool, kPoolReserved) <= had) return status;
  return make_measured(0, [] { return kSuccess; }, undo);
}

Handle current_pool() {
  Handle pool = nullptr;
  real::cuDeviceGetMemPool(&pool, kDevice);
  return pool;
}

}  // namespace

pools::Reserved pools::reserved() {
  Reserved sum;
  if (has_graph_memory) real::cuDeviceGetGraphMemAttribute(kDevice, kGraphReserved, &sum.visible);
  const Lock lock(mutex);
  for (const Pool& pool : table.rows()) {
    if (pool.kind != Kind::host)
      (pool.kind == Kind::managed ? sum.managed : sum.visible) +=
          static_cast<int64_t>(attribute(pool.handle, kPoolReserved));
  }
  return sum;
}

void pools::trim() {
  if (has_graph_memory) real::cuDeviceGraphMemTrim(kDevice);
  const Lock lock(mutex);
  for (const Pool& pool : table.rows()) {
    if (pool.kind != Kind::host) real::cuMemPoolTrimTo(pool.handle, 0);
  }
}

void pools::watch_graphs() { has_graph_memory = true; }

Status cuMemAllocAsync(Pointer* out, size_t bytes, Handle stream) {
  return allocate(out, bytes, current_pool(), stream,
                  [&] { return real::cuMemAllocAsync(out, bytes, stream); });
}
Status cuMemAllocAsync_ptsz(Pointer* out, size_t bytes, Handle stream) {
  return allocate(out, bytes, current_pool(), per_thread(stream),
                  [&] { return real::cuMemAllocAsync_ptsz(out, bytes, stream); });
}
Status cuMemAllocFromPoolAsync(Pointer* out, size_t bytes, Handle pool, Handle stream) {
  return allocate(out, bytes, pool, stream,
                  [&] { return real::cuMemAllocFromPoolAsync(out, bytes, pool, stream); });
}
Status cuMemAllocFromPoolAsync_ptsz(Pointer* out, size_t bytes, Handle pool, Handle stream) {
  return allocate(out, bytes, pool, per_thread(stream),
                  [&] { return real::cuMemAllocFromPoolAsync_ptsz(out, bytes, pool, stream); });
}

// These also take what cuMemAlloc gave.
Status cuMemFreeAsync(Pointer address, Handle stream) {
  return allocations::free(
      address, [](uint64_t key, Handle in) { return real::cuMemFreeAsync(key, in); }, stream);
}
Status cuMemFreeAsync_ptsz(Pointer address, Handle stream) {
  return allocations::free(
      address, [](uint64_t key, Handle in) { return real::cuMemFreeAsync_ptsz(key, in); }, stream);
}

Status cuMemPoolCreate(Handle* out, const PoolProperties* properties) {
  if (properties == nullptr) return kInvalidValue;
  return remember(real::cuMemPoolCreate(out, properties), out, properties->type,
                  &properties->location);
}
Status cuMemGetDefaultMemPool(Handle* out, Location* location, unsigned type) {
  return remember(real::cuMemGetDefaultMemPool(out, location, type), out, type, location);
}
Status cuMemGetMemPool(Handle* out, Location* location, unsigned type) {
  return remember(real::cuMemGetMemPool(out, location, type), out, type, location);
}

// What is still allocated from it lives on, and is then known only from NVML.
Status cuMemPoolDestroy(Handle pool) {
  return unmake_measured([&] {
    const Lock lock(mutex);
    const Status status = real::cuMemPoolDestroy(pool);
    if (status == kSuccess) table.take(key_of(pool));
    return status;
  });
}

Status cuMemPoolTrimTo(Handle pool, size_t kept) {
  return unmake_measured([&] { return real::cuMemPoolTrimTo(pool, kept); });
}
Status cuDeviceGraphMemTrim(Device device) {
  return unmake_measured([&] { return real::cuDeviceGraphMemTrim(device); });
}
