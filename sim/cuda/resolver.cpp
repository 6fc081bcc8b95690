// The simulated driver's cuGetProcAddress, which finds a function by name, version and flags.
#include <dlfcn.h>

#include <utility>

#include "process.hpp"

using namespace sim;

namespace {

struct Variant {
  const char* name;
  int version;
};

#define SUBLET_LIST(name, version, ...) {#name, version},
constexpr Variant kVariants[] = {SUBLET_CUDA_FUNCTIONS(SUBLET_LIST)};

// Null for those that are not simulated.
void* own_function(const char* name) {
  static void* const self = [] {
    Dl_info info{};
    dladdr(kVariants, &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(self, name);
}

}  // namespace

Status cuGetProcAddress_v2(const char* symbol, void** out, int version, uint64_t flags,
                           unsigned* found) {
  int newest = 0;
  cuDriverGetVersion(&newest);
  if (symbol == nullptr || out == nullptr || version > newest) return kInvalidValue;
  const auto rank = [](const Variant& variant) {
    return std::pair(is_per_thread(variant.name), variant.version);
  };
  const Variant* best = nullptr;
  bool is_known = false;
  for (const Variant& variant : kVariants) {
    if (!is_variant_of(variant.name, symbol)) continue;
    is_known = true;
    if (variant.version > version || (is_per_thread(variant.name) && flags != kResolvePerThread))
      continue;
    if (best == nullptr || rank(variant) > rank(*best)) best = &variant;
  }
  *out = best == nullptr ? nullptr : own_function(best->name);
  give(found, *out != nullptr ? 0 : is_known && best == nullptr ? 2 : 1);
  return kSuccess;
}

Status cuGetProcAddress(const char* symbol, void** out, int version, uint64_t flags) {
  const Status status = cuGetProcAddress_v2(symbol, out, version, flags, nullptr);
  return status == kSuccess && *out == nullptr ? kNotFound : status;
}
