// Starts a toolkit's own CUDA runtime and cuBLAS.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

#include "commands.hpp"
#include "driver.hpp"

namespace gpuload {
namespace {

void* open_in(const std::string& folder, const std::string& name) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().native().starts_with(name))
      return open_library(entry.path().c_str());
  }
  throw std::runtime_error("there is no " + name + " in " + folder);
}

template <class... Arguments>
void call(void* library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<Status (*)(Arguments...)>(dlsym(library, name));
  if (const Status status = function == nullptr ? kNotFound : function(arguments...);
      status != kSuccess)
    throw Refusal(name, status);
}

}  // namespace

void start_toolkit(const std::string& folder) {
  void* runtime = open_in(folder, "libcudart.so");
  void *memory = nullptr, *blas = nullptr;
  size_t free = 0, total = 0;
  call(runtime, "cudaMalloc", &memory, size_t{1} << 20);
  call(open_in(folder, "libcublas.so"), "cublasCreate_v2", &blas);
  call(runtime, "cudaMemGetInfo", &free, &total);
  std::printf("{\"total_mib\": %zu}\n", total >> 20);
}

}  // namespace gpuload
