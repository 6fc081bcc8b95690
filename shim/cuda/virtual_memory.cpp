// Physical memory from cuMemCreate. It is charged until its last handle and mapping are gone.
#include "account.hpp"

using namespace shim;

namespace {

struct Physical {
  uint64_t key;
  int64_t bytes;
  int64_t references;
};

struct Mapping {
  uint64_t key;
  uint64_t physical;
};

// Held across the driver's call, so that a handle cannot be reused before the tables know.
constinit Mutex mutex;
constinit Table<Physical> physicals;
constinit Table<Mapping> mappings;

// Imported memory, and the host's, are in neither table.
void let_go(Change& change, uint64_t handle) {
  Physical* physical = physicals.find(handle);
  if (physical != nullptr && --physical->references == 0)
    change.count(-physicals.take(handle)->bytes);
}

}  // namespace

Status cuMemCreate(Pointer* out, size_t bytes, const PhysicalProperties* properties,
                   unsigned long long flags) {
  if (properties == nullptr || properties->location.type != kOnDevice)
    return real::cuMemCreate(out, bytes, properties, flags);
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  if (!change.reserve(bytes)) return kOutOfMemory;
  const Lock lock(mutex);
  const Status status = real::cuMemCreate(out, bytes, properties, flags);
  if (status == kSuccess && physicals.put({*out, static_cast<int64_t>(bytes), 1}))
    change.count(static_cast<int64_t>(bytes));
  return status;
}

Status cuMemRelease(Pointer handle) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  const Lock lock(mutex);
  const Status status = real::cuMemRelease(handle);
  if (status == kSuccess) let_go(change, handle);
  return status;
}

Status cuMemRetainAllocationHandle(Pointer* out, void* address) {
  const Lock lock(mutex);
  const Status status = real::cuMemRetainAllocationHandle(out, address);
  if (Physical* physical = status == kSuccess ? physicals.find(*out) : nullptr)
    ++physical->references;
  return status;
}

Status cuMemMap(Pointer address, size_t bytes, size_t offset, Pointer handle,
                unsigned long long flags) {
  const Lock lock(mutex);
  const Status status = real::cuMemMap(address, bytes, offset, handle, flags);
  Physical* physical = status == kSuccess ? physicals.find(handle) : nullptr;
  if (physical != nullptr && mappings.put({address, handle})) ++physical->references;
  return status;
}

Status cuMemUnmap(Pointer address, size_t bytes) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  const Lock lock(mutex);
  const Status status = real::cuMemUnmap(address, bytes);
  while (status == kSuccess && mappings.from(address) != mappings.from(address + bytes))
    let_go(change, mappings.take(mappings.from(address)->key)->physical);
  return status;
}
