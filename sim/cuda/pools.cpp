// Simulated memory pools. A pool grows in chunks, and shrinks only when trimmed or synchronised.
#include <algorithm>

#include "process.hpp"

using namespace sim;

namespace {

constexpr uint64_t kChunk = 32 * kMiB;

struct PoolMemory {
  PoolMemory(Gpu* gpu, bool managed) : backing(gpu, managed) {}
  void trim_to(uint64_t kept) {
    backing.resize(std::min(backing.bytes(),
                            round_up(std::max(used, std::min(kept, backing.bytes())), kChunk)));
  }

  Backing backing;
  uint64_t used = 0, threshold = 0;
};

struct Pool : Object {
  std::shared_ptr<PoolMemory> memory;
};

// It keeps its pool's memory alive after the pool is destroyed.
struct Piece : Object {
  Piece(std::shared_ptr<PoolMemory> from, uint64_t bytes) : memory(std::move(from)), bytes(bytes) {
    memory->used += bytes;
  }
  ~Piece() override { memory->used -= bytes; }

  std::shared_ptr<PoolMemory> memory;
  uint64_t bytes;
};

Handle make_pool(Process& self, Gpu* gpu, bool managed) {
  auto pool = std::make_unique<Pool>();
  pool->memory = std::make_shared<PoolMemory>(gpu, managed);
  return Process::handle_of(self.add(std::move(pool), nullptr));
}

template <class Body>
Status on_pool(Handle handle, Body body) {
  return enter([&](Process& self) {
    const auto* pool = self.find<Pool>(handle);
    return pool == nullptr ? kInvalidValue : body(self, pool->memory);
  });
}

}  // namespace

void sim::release_spare_memory(Process& self) {
  for (const auto& [id, object] : self.objects) {
    if (const auto* pool = dynamic_cast<Pool*>(object.get()))
      pool->memory->trim_to(pool->memory->threshold);
  }
}

Status cuMemPoolCreate(Handle* out, const PoolProperties* properties) {
  return enter([&](Process& self) {
    Gpu* gpu = properties->location.type == kOnDevice ? self.gpu(properties->location.id) : nullptr;
    return give(out, make_pool(self, gpu, properties->type == kManaged));
  });
}

Status cuMemPoolDestroy(Handle pool) {
  return enter([&](Process& self) { return self.remove<Pool>(pool); });
}

Status cuDeviceGetMemPool(Handle* out, Device device) {
  return enter([&](Process& self) {
    Gpu* gpu = self.gpu(device);
    if (gpu == nullptr) return kInvalidDevice;
    if (gpu->default_pool == nullptr) gpu->default_pool = make_pool(self, gpu, false);
    return give(out, gpu->default_pool);
  });
}

Status cuMemGetDefaultMemPool(Handle* out, Location* location, unsigned type) {
  if (location->type == kOnDevice && type == kPinned) return cuDeviceGetMemPool(out, location->id);
  const PoolProperties properties{.type = type, .location = *location};
  return cuMemPoolCreate(out, &properties);
}

Status cuMemPoolTrimTo(Handle pool, size_t kept) {
  return on_pool(pool, [&](Process&, auto& memory) {
    memory->trim_to(kept);
    return kSuccess;
  });
}

Status cuMemPoolGetAttribute(Handle pool, unsigned attribute, void* value) {
  return on_pool(pool, [&](Process&, auto& memory) {
    if (attribute != kPoolReserved && attribute != kPoolUsed) return kNotSupported;
    return give(static_cast<uint64_t*>(value),
                attribute == kPoolUsed ? memory->used : memory->backing.bytes());
  });
}

Status cuMemPoolSetAttribute(Handle pool, unsigned attribute, void* value) {
  return on_pool(pool, [&](Process&, auto& memory) {
    return attribute == kPoolReleaseThreshold
               ? give(&memory->threshold, *static_cast<uint64_t*>(value))
               : kNotSupported;
  });
}

Status cuMemAllocFromPoolAsync(Pointer* out, size_t bytes, Handle pool, Handle stream) {
  return on_pool(pool, [&](Process& self, auto& memory) {
    const Stream* found = self.stream(stream);
    if (found == nullptr) return kInvalidHandle;
    if (bytes > uint64_t{1} << 48) return kOutOfMemory;
    if (found->capture != nullptr)
      return give(out, self.find<Node>(add_node(self, found->capture, 0, bytes))->address);
    if (!memory->backing.resize(
            std::max(memory->backing.bytes(), round_up(memory->used + bytes, kChunk))))
      return kOutOfMemory;
    return give(out, self.add(std::make_unique<Piece>(memory, bytes), nullptr, bytes));
  });
}

Status cuMemAllocAsync(Pointer* out, size_t bytes, Handle stream) {
  Device device = 0;
  Handle pool = nullptr;
  const Status status = in_context([&](Process& self, Gpu& gpu) {
    while (self.gpu(device) != &gpu) ++device;
    return kSuccess;
  });
  if (status != kSuccess) return status;
  cuDeviceGetMemPool(&pool, device);
  return cuMemAllocFromPoolAsync(out, bytes, pool, stream);
}

Status cuMemFreeAsync(Pointer address, Handle stream) {
  return in_context([&](Process& self, Gpu& gpu) {
    const uint64_t id = address;
    if (Node* node = self.find<Node>(id)) {
      const Stream* found = self.stream(stream);
      if (found != nullptr && found->capture != nullptr) return give(&node->freed, true);
      return give(&gpu.graph_used, gpu.graph_used - std::min(gpu.graph_used, node->allocates));
    }
    return self.remove<Piece>(id) == kSuccess || self.remove<Block>(id) == kSuccess ? kSuccess
                                                                                    : kInvalidValue;
  });
}

Status cuMemAllocAsync_ptsz(Pointer* out, size_t bytes, Handle stream) {
  return cuMemAllocAsync(out, bytes, stream);
}
Status cuMemAllocFromPoolAsync_ptsz(Pointer* out, size_t bytes, Handle pool, Handle stream) {
  return cuMemAllocFromPoolAsync(out, bytes, pool, stream);
}
Status cuMemFreeAsync_ptsz(Pointer address, Handle stream) {
  return cuMemFreeAsync(address, stream);
}
