// Contexts and modules, whose sizes can only be measured. One that does not fit is undone.
#include "allocations.hpp"
#include "pacer.hpp"

using namespace shim;

namespace {

constinit std::atomic<Handle> primary = nullptr;

bool is_active(Device device) {
  unsigned flags = 0;
  int active = 0;
  return real::cuDevicePrimaryCtxGetState(device, &flags, &active) == kSuccess && active != 0;
}

// The share's last context tells what to reserve for this one.
template <class Make, class Undo>
Status make_context(Make make, Undo undo) {
  if (const Status status = join(); status != kSuccess) return status;
  Change change;
  if (!change.reserve(account::context_bytes())) return kOutOfMemory;
  if (const Status status = make(); status != kSuccess) return status;
  const bool fits = change.measure();
  if (change.unseen_growth() > 0) account::set_context_bytes(change.unseen_growth());
  if (fits) return kSuccess;
  undo();
  change.measure();
  return kOutOfMemory;
}

template <class Create, class... Arguments>
Status create_context(Create& create, Handle* out, Arguments... arguments) {
  return make_context([&] { return create(out, arguments...); },
                      [&] { real::cuCtxDestroy_v2(*out); });
}

// `end` returns its status, and sets `context` to null if that lives on.
template <class End>
Status end_context(Handle context, End end) {
  if (join() != kSuccess) return end(context);
  const pacer::WithoutEvents suspended;
  Change change;
  const Status status = end(context);
  if (status == kSuccess && context != nullptr) allocations::forget_context(change, context);
  change.measure();
  return status;
}

template <class Destroy>
Status destroy_context(Destroy& destroy, Handle context) {
  return end_context(context, [&](Handle&) { return destroy(context); });
}

template <class End>
Status end_primary(End& end, Device device) {
  return end_context(primary, [&](Handle& context) {
    const Status status = end(device);
    if (is_active(device)) context = nullptr;
    return status;
  });
}

template <class Load, class Unload, class... Arguments>
Status load_code(Load& load, Unload& unload, Handle* out, Arguments... arguments) {
  return make_measured(0, [&] { return load(out, arguments...); }, [&] { unload(*out); });
}

}  // namespace

Status cuDevicePrimaryCtxRetain(Handle* out, Device device) {
  const auto retain = [&] { return real::cuDevicePrimaryCtxRetain(out, device); };
  const Status status =
      is_active(device) ? retain()
                        : make_context(retain, [&] { real::cuDevicePrimaryCtxRelease_v2(device); });
  if (status == kSuccess) primary = *out;
  return status;
}

Status cuDevicePrimaryCtxRelease(Device device) {
  return end_primary(real::cuDevicePrimaryCtxRelease, device);
}
Status cuDevicePrimaryCtxRelease_v2(Device device) {
  return end_primary(real::cuDevicePrimaryCtxRelease_v2, device);
}
Status cuDevicePrimaryCtxReset(Device device) {
  return end_primary(real::cuDevicePrimaryCtxReset, device);
}
Status cuDevicePrimaryCtxReset_v2(Device device) {
  return end_primary(real::cuDevicePrimaryCtxReset_v2, device);
}

Status cuCtxCreate_v2(Handle* out, unsigned flags, Device device) {
  return create_context(real::cuCtxCreate_v2, out, flags, device);
}
Status cuCtxCreate_v3(Handle* out, void* affinities, int count, unsigned flags, Device device) {
  return create_context(real::cuCtxCreate_v3, out, affinities, count, flags, device);
}
Status cuCtxCreate_v4(Handle* out, void* parameters, unsigned flags, Device device) {
  return create_context(real::cuCtxCreate_v4, out, parameters, flags, device);
}
Status cuCtxDestroy(Handle context) { return destroy_context(real::cuCtxDestroy, context); }
Status cuCtxDestroy_v2(Handle context) { return destroy_context(real::cuCtxDestroy_v2, context); }
// If the context lives on, NVML still shows its memory.
Status cuCtxDetach(Handle context) { return destroy_context(real::cuCtxDetach, context); }

Status cuGreenCtxCreate(Handle* out, Handle resources, Device device, unsigned flags) {
  return load_code(real::cuGreenCtxCreate, real::cuGreenCtxDestroy, out, resources, device, flags);
}
Status cuGreenCtxDestroy(Handle context) {
  return destroy_context(real::cuGreenCtxDestroy, context);
}

Status cuCtxSetLimit(unsigned limit, size_t value) {
  size_t before = value;
  real::cuCtxGetLimit(&before, limit);
  const auto set = [&] { return real::cuCtxSetLimit(limit, value); };
  return value <= before ? unmake_measured(set)
                         : make_measured(0, set, [&] { real::cuCtxSetLimit(limit, before); });
}

Status cuModuleLoad(Handle* out, const char* file) {
  return load_code(real::cuModuleLoad, real::cuModuleUnload, out, file);
}
Status cuModuleLoadData(Handle* out, const void* image) {
  return load_code(real::cuModuleLoadData, real::cuModuleUnload, out, image);
}
Status cuModuleLoadFatBinary(Handle* out, const void* image) {
  return load_code(real::cuModuleLoadFatBinary, real::cuModuleUnload, out, image);
}
Status cuModuleLoadDataEx(Handle* out, const void* image, unsigned count, unsigned* options,
                          void** values) {
  return load_code(real::cuModuleLoadDataEx, real::cuModuleUnload, out, image, count, options,
                   values);
}
Status cuModuleUnload(Handle module) {
  return unmake_measured([&] { return real::cuModuleUnload(module); });
}

Status cuLibraryLoadData(Handle* out, const void* image, unsigned* jit, void** jit_values,
                         unsigned jit_count, unsigned* options, void** values, unsigned count) {
  return load_code(real::cuLibraryLoadData, real::cuLibraryUnload, out, image, jit, jit_values,
                   jit_count, options, values, count);
}
Status cuLibraryLoadFromFile(Handle* out, const char* file, unsigned* jit, void** jit_values,
                             unsigned jit_count, unsigned* options, void** values, unsigned count) {
  return load_code(real::cuLibraryLoadFromFile, real::cuLibraryUnload, out, file, jit, jit_values,
                   jit_count, options, values, count);
}
Status cuLibraryUnload(Handle library) {
  return unmake_measured([&] { return real::cuLibraryUnload(library); });
}
