#include "allocations.hpp"

using namespace shim;

namespace {

constexpr uint64_t kPage = uint64_t{2} << 20;

struct Allocation {
  uint64_t key;
  int64_t bytes;
  bool managed;
  Handle context;
};

constinit Mutex mutex;
constinit Table<Allocation> table;

uint64_t product(uint64_t first, uint64_t second) {
  uint64_t result = 0;
  return __builtin_mul_overflow(first, second, &result) ? UINT64_MAX : result;
}

// Small allocations share pages, and what that wastes shows up in NVML.
uint64_t backing_of(uint64_t bytes) {
  return bytes <= kPage / 2 || bytes > UINT64_MAX - kPage ? bytes
                                                          : (bytes + kPage - 1) / kPage * kPage;
}

void remember(Change& change, uint64_t key, uint64_t bytes, bool managed = false) {
  Allocation allocation{key, static_cast<int64_t>(bytes), managed, nullptr};
  real::cuCtxGetCurrent(&allocation.context);
  const Lock lock(mutex);
  if (table.put(allocation)) change.count(allocation.bytes, managed);
}

template <class Allocate>
Status allocate(const Pointer* out, size_t bytes, bool managed, Allocate call) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  if (!change.reserve(backing_of(bytes))) return kOutOfMemory;
  const Status status = call();
  if (status == kSuccess) remember(change, *out, backing_of(bytes), managed);
  return status;
}

// A lower bound, since the driver pads arrays as it likes. Unknown formats may be compressed.
uint64_t least_size(const Array3dShape& shape) {
  if ((shape.flags & (kArraySparse | kArrayDeferred)) != 0) return 0;
  const uint64_t elements = product(product(shape.width, std::max<size_t>(shape.height, 1)),
                                    std::max<size_t>(shape.depth, 1));
  const auto of_width = [&](uint64_t bytes) { return product(elements, bytes * shape.channels); };
  switch (shape.format) {
    case 0x01:
    case 0x08:
      return of_width(1);
    case 0x02:
    case 0x09:
    case 0x10:
      return of_width(2);
    case 0x03:
    case 0x0A:
    case kFormatFloat:
      return of_width(4);
    default:
      return elements / 2;
  }
}

}  // namespace

Status allocations::free(uint64_t key, Status (*release)(uint64_t, Handle), Handle stream) {
  // Taken out first, since the driver may give the address to another thread at once.
  mutex.lock();
  const std::optional<Allocation> allocation = table.take(key);
  mutex.unlock();
  if (!allocation) return release(key, stream);
  Change change;
  const Status status = release(key, stream);
  const Lock lock(mutex);
  if (status == kSuccess || !table.put(*allocation))
    change.count(-allocation->bytes, allocation->managed);
  return status;
}

void allocations::forget_context(Change& change, Handle context) {
  const Lock lock(mutex);
  table.erase_if([&](const Allocation& allocation) {
    if (allocation.context == context) change.count(-allocation.bytes, allocation.managed);
    return allocation.context == context;
  });
}

Status cuMemAlloc_v2(Pointer* out, size_t bytes) {
  return allocate(out, bytes, false, [&] { return real::cuMemAlloc_v2(out, bytes); });
}

Status cuMemAllocManaged(Pointer* out, size_t bytes, unsigned flags) {
  return allocate(out, bytes, true, [&] { return real::cuMemAllocManaged(out, bytes, flags); });
}

Status cuMemAllocPitch_v2(Pointer* out, size_t* pitch, size_t width, size_t height,
                          unsigned element) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  const uint64_t guess =
      backing_of(product(product(width / 512 + (width % 512 > 0 ? 1 : 0), 512), height));
  if (!change.reserve(guess)) return kOutOfMemory;
  const Status status = real::cuMemAllocPitch_v2(out, pitch, width, height, element);
  if (status != kSuccess) return status;
  const uint64_t bytes = backing_of(*pitch * height);
  if (!change.reserve(bytes - std::min(guess, bytes))) {
    real::cuMemFree_v2(*out);
    return kOutOfMemory;
  }
  remember(change, *out, bytes);
  return kSuccess;
}

Status cuMemFree_v2(Pointer address) {
  return allocations::free(address, [](uint64_t key, Handle) { return real::cuMemFree_v2(key); });
}

Status cuArrayCreate_v2(Handle* out, const ArrayShape* shape) {
  if (shape == nullptr) return kInvalidValue;
  return make_measured(
      least_size({shape->width, shape->height, 0, shape->format, shape->channels, 0}),
      [&] { return real::cuArrayCreate_v2(out, shape); }, [&] { real::cuArrayDestroy(*out); });
}

Status cuArray3DCreate_v2(Handle* out, const Array3dShape* shape) {
  if (shape == nullptr) return kInvalidValue;
  return make_measured(
      least_size(*shape), [&] { return real::cuArray3DCreate_v2(out, shape); },
      [&] { real::cuArrayDestroy(*out); });
}

Status cuMipmappedArrayCreate(Handle* out, const Array3dShape* shape, unsigned levels) {
  if (shape == nullptr) return kInvalidValue;
  return make_measured(
      least_size(*shape), [&] { return real::cuMipmappedArrayCreate(out, shape, levels); },
      [&] { real::cuMipmappedArrayDestroy(*out); });
}

Status cuArrayDestroy(Handle array) {
  return unmake_measured([&] { return real::cuArrayDestroy(array); });
}
Status cuMipmappedArrayDestroy(Handle array) {
  return unmake_measured([&] { return real::cuMipmappedArrayDestroy(array); });
}

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
  size_t real_free = 0, real_total = 0;
  Status status = real::cuMemGetInfo_v2(&real_free, &real_total);
  if (status == kSuccess) status = join();
  if (status != kSuccess) return status;
  const MemoryView view = account::view(real_free);
  if (free != nullptr) *free = view.free;
  if (total != nullptr) *total = view.total;
  return kSuccess;
}

Status cuDeviceTotalMem_v2(size_t* total, Device device) {
  const Status status = real::cuDeviceTotalMem_v2(total, device);
  if (status == kSuccess && limits() != nullptr) *total = limits()->memory_bytes;
  return status;
}
