// Simulated allocations, arrays and virtual memory. They have sizes and addresses, but no contents.
#include <algorithm>

#include "process.hpp"

using namespace sim;

namespace {

constexpr uint64_t kPage = 2 * kMiB;
constexpr uint64_t kMostBytes = uint64_t{1} << 48;

// Physical memory lasts as long as any handle to it or mapping of it.
struct Physical : Object {
  std::shared_ptr<Backing> backing;
  int handles = 1;
};

struct Mapping {
  std::shared_ptr<Backing> backing;
  Pointer handle = 0;
};

std::map<Pointer, Mapping>& mappings() {
  static auto* const all = new std::map<Pointer, Mapping>;
  return *all;
}

Status allocate(Pointer* out, uint64_t bytes, bool managed = false) {
  return in_context([&](Process& self, Gpu& gpu) {
    if (out == nullptr) return kInvalidValue;
    auto block = std::make_unique<Block>(&gpu, managed);
    if (bytes > kMostBytes || !block->backing.resize(round_up(bytes, bytes > kMiB ? kPage : 512)))
      return kOutOfMemory;
    return give(out, self.add(std::move(block), Process::current(), bytes));
  });
}

Status create_array(Handle* out, const Array3dShape& shape, unsigned levels) {
  const uint64_t element = uint64_t{shape.channels} * (shape.format == kFormatFloat ? 4 : 1);
  uint64_t bytes = 0;
  for (unsigned level = 0; level < levels && (shape.flags & (kArraySparse | kArrayDeferred)) == 0;
       ++level) {
    const auto side = [&](size_t full) { return std::max<uint64_t>(full >> level, 1); };
    bytes += round_up(side(shape.width) * element, 512) * side(shape.height) * side(shape.depth);
  }
  Pointer id = 0;
  const Status status = allocate(&id, bytes);
  return status == kSuccess ? give(out, Process::handle_of(id)) : status;
}

}  // namespace

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
  return in_context([&](Process&, Gpu& gpu) {
    const Gpu::Room room = gpu.room();
    give(free, room.free);
    give(total, room.total);
    return kSuccess;
  });
}

Status cuMemAlloc_v2(Pointer* out, size_t bytes) {
  return bytes == 0 ? kInvalidValue : allocate(out, bytes);
}
Status cuMemAllocManaged(Pointer* out, size_t bytes, unsigned) {
  return bytes == 0 ? kInvalidValue : allocate(out, bytes, true);
}

Status cuMemAllocPitch_v2(Pointer* out, size_t* pitch, size_t width, size_t height, unsigned) {
  return give(pitch, round_up(width, 512)) == kSuccess ? cuMemAlloc_v2(out, *pitch * height)
                                                       : kInvalidValue;
}

Status cuMemFree_v2(Pointer address) {
  if (address == 0 ||
      enter([&](Process& self) { return self.remove<Block>(uint64_t{address}); }) == kSuccess)
    return kSuccess;
  return cuMemFreeAsync(address, nullptr);
}

Status cuArrayCreate_v2(Handle* out, const ArrayShape* shape) {
  return create_array(out, {shape->width, shape->height, 0, shape->format, shape->channels, 0}, 1);
}
Status cuArray3DCreate_v2(Handle* out, const Array3dShape* shape) {
  return create_array(out, *shape, 1);
}
Status cuMipmappedArrayCreate(Handle* out, const Array3dShape* shape, unsigned levels) {
  return create_array(out, *shape, std::min(levels, 32U));
}
Status cuArrayDestroy(Handle array) {
  return enter([&](Process& self) { return self.remove<Block>(array); });
}
Status cuMipmappedArrayDestroy(Handle array) { return cuArrayDestroy(array); }

Status cuMemAddressReserve(Pointer* out, size_t bytes, size_t, Pointer, unsigned long long) {
  return enter([&](Process& self) {
    return give(out, self.add(std::make_unique<Object>(), nullptr, bytes));
  });
}

Status cuMemCreate(Pointer* out, size_t bytes, const PhysicalProperties* properties,
                   unsigned long long) {
  return enter([&](Process& self) {
    const bool on_device = properties->location.type == kOnDevice;
    Gpu* gpu = on_device ? self.gpu(properties->location.id) : nullptr;
    if (bytes == 0 || bytes % kPage != 0 || (on_device && gpu == nullptr)) return kInvalidValue;
    auto physical = std::make_unique<Physical>();
    physical->backing = std::make_shared<Backing>(gpu);
    if (!physical->backing->resize(bytes)) return kOutOfMemory;
    return give(out, self.add(std::move(physical), nullptr));
  });
}

Status cuMemRelease(Pointer handle) {
  return enter([&](Process& self) {
    auto* physical = self.find<Physical>(handle);
    if (physical == nullptr || physical->handles == 0) return kInvalidValue;
    if (--physical->handles == 0) physical->backing.reset();
    return kSuccess;
  });
}

Status cuMemMap(Pointer address, size_t, size_t, Pointer handle, unsigned long long) {
  return enter([&](Process& self) {
    const auto* physical = self.find<Physical>(handle);
    if (physical == nullptr || physical->handles == 0) return kInvalidValue;
    return mappings().try_emplace(address, physical->backing, handle).second ? kSuccess
                                                                             : kInvalidValue;
  });
}

Status cuMemUnmap(Pointer address, size_t bytes) {
  return enter([&](Process&) {
    if (!mappings().contains(address)) return kInvalidValue;
    mappings().erase(mappings().find(address), mappings().lower_bound(address + bytes));
    return kSuccess;
  });
}

Status cuMemRetainAllocationHandle(Pointer* out, void* address) {
  return enter([&](Process& self) {
    const auto mapping = mappings().find(reinterpret_cast<Pointer>(address));
    if (mapping == mappings().end()) return kInvalidValue;
    auto* physical = self.find<Physical>(mapping->second.handle);
    physical->backing = mapping->second.backing;
    ++physical->handles;
    return give(out, mapping->second.handle);
  });
}
