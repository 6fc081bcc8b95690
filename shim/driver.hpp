// The real driver's functions, each looked up when it is first called.
#pragma once

#include <atomic>

#include "agent/gpus/nvml.hpp"
#include "cuda.hpp"

namespace shim {

namespace cuda = sublet::cuda;
namespace nvml = sublet::agent::nvml;

// Never null: a function that the driver lacks becomes one that says so.
void* find_in_cuda(const char* name);
void* find_in_nvml(const char* name);

template <class Function, void* (*kFind)(const char*)>
struct Entry;

template <class Result, class... Parameters, void* (*kFind)(const char*)>
struct Entry<Result(Parameters...), kFind> {
  using Function = Result(Parameters...);

  Function* function() {
    void* known = target.load(std::memory_order_acquire);
    if (known == nullptr) [[unlikely]] {
      known = kFind(name);
      target.store(known, std::memory_order_release);
    }
    return reinterpret_cast<Function*>(known);
  }
  Result operator()(Parameters... arguments) { return function()(arguments...); }

  const char* name;
  std::atomic<void*> target = nullptr;
};

namespace real {
#define SUBLET_ENTRY(name, ...) \
  inline constinit Entry<cuda::signature::name, find_in_cuda> name{#name};
SUBLET_CUDA_FUNCTIONS(SUBLET_ENTRY)
#undef SUBLET_ENTRY
#define SUBLET_ENTRY(name, ...) \
  inline constinit Entry<nvml::signature::name, find_in_nvml> name{#name};
SUBLET_NVML_FUNCTIONS(SUBLET_ENTRY)
#undef SUBLET_ENTRY
}  // namespace real

}  // namespace shim

#define SUBLET_EXPORT extern "C" __attribute__((visibility("default")))
