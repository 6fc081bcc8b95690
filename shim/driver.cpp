#include "driver.hpp"

#include <dlfcn.h>

#include "share.hpp"

namespace shim {
namespace {

void* find_or(void* library, const char* name, unsigned (*otherwise)()) {
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function == nullptr ? reinterpret_cast<void*>(otherwise) : function;
}

void* load(const char* file) { return dlopen(beside_shim(file).data(), RTLD_LAZY); }

}  // namespace

void* find_in_cuda(const char* name) {
  return find_or(load(contract::kRealCuda), name, [] { return cuda::kNotSupported; });
}

void* find_in_nvml(const char* name) {
  // The real library has the same soname. Whichever is loaded first is the one that programs get.
  void* library = load(contract::kNvmlShim) == nullptr ? nullptr : load(contract::kRealNvml);
  return find_or(library, name, [] { return nvml::kFunctionNotFound; });
}

}  // namespace shim
