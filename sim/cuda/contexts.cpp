// Simulated devices, contexts and modules.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "process.hpp"

using namespace sim;

namespace {

// Users report contexts of about this size on an H100.
constexpr uint64_t kContextBytes = 414 * kMiB;
constexpr uint64_t kThreads = uint64_t{132} * 2048;

template <class Body>
Status on_device(Device device, Body body) {
  return enter([&](Process& self) {
    return self.gpu(device) == nullptr ? kInvalidDevice : body(self, *self.gpu(device));
  });
}

Status create(Process& self, Gpu& gpu, Handle* out) {
  auto context = std::make_unique<Context>(&gpu);
  if (!context->own.resize(kContextBytes)) return kOutOfMemory;
  return give(out, Process::handle_of(self.add(std::move(context), nullptr)));
}

Status destroy(Process& self, Handle context) {
  if (self.gpu_of(context) == nullptr) return kInvalidContext;
  std::erase_if(self.objects, [&](const auto& entry) { return entry.second->context == context; });
  std::erase(Process::context_stack(), context);
  return self.remove<Context>(context);
}

Status end_primary(Process& self, Gpu& gpu) {
  return gpu.primary == nullptr ? kSuccess : destroy(self, std::exchange(gpu.primary, nullptr));
}

// Any text will do. It takes 2 MiB, and N bytes more if it declares an array as ".b8 NAME[N]".
Status load(Handle* out, const void* image) {
  const char* array = std::strstr(static_cast<const char*>(image), ".b8 ");
  const char* size = array == nullptr ? nullptr : std::strchr(array, '[');
  const uint64_t bytes = size == nullptr ? 0 : std::strtoull(size + 1, nullptr, 10);
  return in_context([&](Process& self, Gpu& gpu) {
    auto module = std::make_unique<Block>(&gpu);
    if (!module->backing.resize(round_up(bytes + 1, 2 * kMiB))) return kOutOfMemory;
    return give(out, Process::handle_of(self.add(std::move(module), Process::current())));
  });
}

}  // namespace

Status cuInit(unsigned flags) { return flags == 0 ? start_driver() : kInvalidValue; }

Status cuDriverGetVersion(int* out) {
  static const int version = Driver::load(locate_root()).cuda_version;
  return give(out, version);
}

Status cuDeviceGetCount(int* out) {
  return enter([&](Process& self) { return give(out, self.gpus.size()); });
}
Status cuDeviceGet(Device* out, int ordinal) {
  return on_device(ordinal, [&](Process&, Gpu&) { return give(out, ordinal); });
}

Status cuDeviceGetName(char* out, int size, Device device) {
  return on_device(device, [&](Process&, Gpu& gpu) {
    return size < 1 ? kInvalidValue : give(out + gpu.card.name.copy(out, size - 1), '\0');
  });
}

Status cuDeviceGetUuid_v2(Uuid* out, Device device) {
  return on_device(device, [&](Process&, Gpu& gpu) {
    std::string digits = gpu.card.uuid.substr(4);
    std::erase(digits, '-');
    for (size_t i = 0; i < sizeof out->bytes; ++i)
      out->bytes[i] = std::stoi(digits.substr(2 * i, 2), nullptr, 16);
    return kSuccess;
  });
}

Status cuDeviceTotalMem_v2(size_t* out, Device device) {
  return on_device(device, [&](Process&, Gpu& gpu) { return give(out, gpu.room().total); });
}

Status cuDevicePrimaryCtxRetain(Handle* out, Device device) {
  return on_device(device, [&](Process& self, Gpu& gpu) {
    if (gpu.primary == nullptr && create(self, gpu, &gpu.primary) != kSuccess) return kOutOfMemory;
    ++gpu.primary_users;
    return give(out, gpu.primary);
  });
}

Status cuDevicePrimaryCtxRelease_v2(Device device) {
  return on_device(device, [&](Process& self, Gpu& gpu) {
    if (gpu.primary_users == 0) return kInvalidContext;
    return --gpu.primary_users > 0 ? kSuccess : end_primary(self, gpu);
  });
}

Status cuDevicePrimaryCtxReset_v2(Device device) { return on_device(device, &end_primary); }

Status cuDevicePrimaryCtxGetState(Device device, unsigned* flags, int* active) {
  return on_device(device, [&](Process&, Gpu& gpu) {
    return give(flags, 0) | give(active, gpu.primary != nullptr);
  });
}

Status cuCtxCreate_v2(Handle* out, unsigned, Device device) {
  return on_device(device, [&](Process& self, Gpu& gpu) {
    const Status status = create(self, gpu, out);
    if (status == kSuccess) Process::context_stack().push_back(*out);
    return status;
  });
}
Status cuCtxCreate_v3(Handle* out, void*, int, unsigned flags, Device device) {
  return cuCtxCreate_v2(out, flags, device);
}
Status cuCtxCreate_v4(Handle* out, void*, unsigned flags, Device device) {
  return cuCtxCreate_v2(out, flags, device);
}
Status cuCtxDestroy_v2(Handle context) {
  return enter([&](Process& self) { return destroy(self, context); });
}

Status cuCtxGetCurrent(Handle* out) { return give(out, Process::current()); }

Status cuCtxPushCurrent_v2(Handle context) {
  return enter([&](Process& self) {
    if (self.gpu_of(context) == nullptr) return kInvalidContext;
    Process::context_stack().push_back(context);
    return kSuccess;
  });
}

Status cuCtxPopCurrent_v2(Handle* out) {
  if (Process::current() == nullptr) return kInvalidContext;
  give(out, Process::current());
  Process::context_stack().pop_back();
  return kSuccess;
}

Status cuCtxSetCurrent(Handle context) {
  cuCtxPopCurrent_v2(nullptr);
  return context == nullptr ? kSuccess : cuCtxPushCurrent_v2(context);
}

Status cuCtxGetLimit(size_t* out, unsigned limit) {
  return in_context([&](Process& self, Gpu&) {
    return limit == kStackSize ? give(out, self.find<Context>(Process::current())->stack_size)
                               : kNotSupported;
  });
}

Status cuCtxSetLimit(unsigned limit, size_t value) {
  return in_context([&](Process& self, Gpu&) {
    if (limit != kStackSize) return kNotSupported;
    Context& context = *self.find<Context>(Process::current());
    const uint64_t extra = (std::clamp<uint64_t>(value, 1024, kMiB) - 1024) * kThreads;
    return context.stacks.resize(round_up(extra, 2 * kMiB)) ? give(&context.stack_size, value)
                                                            : kOutOfMemory;
  });
}

Status cuModuleLoadData(Handle* out, const void* image) { return load(out, image); }
Status cuModuleLoadDataEx(Handle* out, const void* image, unsigned, unsigned*, void**) {
  return load(out, image);
}
Status cuLibraryLoadData(Handle* out, const void* image, unsigned*, void**, unsigned, unsigned*,
                         void**, unsigned) {
  return load(out, image);
}
Status cuModuleUnload(Handle module) {
  return enter([&](Process& self) { return self.remove<Block>(module); });
}
Status cuLibraryUnload(Handle library) { return cuModuleUnload(library); }
