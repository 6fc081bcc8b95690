// The driver, reached as the CUDA runtime reaches it: by soname, and then through cuGetProcAddress.
#pragma once

#include <stdexcept>
#include <string>

#include "cuda.hpp"

namespace gpuload {

using namespace sublet::cuda;

struct Refusal : std::runtime_error {
  Refusal(const char* call, Status status);
};

void* resolve(const char* name, int version);
// Throws if the library is not there.
void* open_library(const char* name);

// Each throws a Refusal unless it succeeds.
namespace api {
#define SUBLET_CALL(name, version, ...)                                                        \
  template <class... Arguments>                                                                \
  void name(Arguments... arguments) {                                                          \
    static auto* const function = reinterpret_cast<signature::name*>(resolve(#name, version)); \
    if (const Status status = function(arguments...); status != kSuccess)                      \
      throw Refusal(#name, status);                                                            \
  }
SUBLET_CUDA_FUNCTIONS(SUBLET_CALL)
#undef SUBLET_CALL
}  // namespace api

// Makes the first GPU's primary context current, and returns a stream in it.
Handle start();

}  // namespace gpuload
