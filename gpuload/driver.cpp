#include "driver.hpp"

#include <dlfcn.h>

#include <cstring>

namespace gpuload {

Refusal::Refusal(const char* call, Status status)
    : std::runtime_error(std::string(call) + ": " +
                         (status == kOutOfMemory ? "CUDA_ERROR_OUT_OF_MEMORY"
                                                 : "CUDA error " + std::to_string(status))) {}

void* open_library(const char* name) {
  void* library = dlopen(name, RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

void* resolve(const char* name, int version) {
  static auto* const find = reinterpret_cast<signature::cuGetProcAddress*>(
      dlsym(open_library("libcuda.so.1"), "cuGetProcAddress"));
  void* function = nullptr;
  const std::string base(name, std::strcspn(name, "_"));
  if (find != nullptr)
    find(base.c_str(), &function, version, is_per_thread(name) ? kResolvePerThread : 0);
  if (function == nullptr) throw Refusal(name, kNotFound);
  return function;
}

Handle start() {
  Handle context = nullptr, stream = nullptr;
  api::cuInit(0U);
  api::cuDevicePrimaryCtxRetain(&context, 0);
  api::cuCtxSetCurrent(context);
  api::cuStreamCreate(&stream, 1U);
  return stream;
}

}  // namespace gpuload
