// Exports each function that the shim leaves alone, so that programs can be linked against it.
// The build supplies the names, and where to find them.
#include "driver.hpp"

namespace {

// Every register that can hold an argument. A tail call leaves those on the stack where they are.
#if defined(__aarch64__)
#define SUBLET_PARAMETERS \
  long a, long b, long c, long d, long e, long f, long g, long h, double x, double y
#define SUBLET_ARGUMENTS a, b, c, d, e, f, g, h, x, y
#else
#define SUBLET_PARAMETERS long a, long b, long c, long d, long e, long f, double x, double y
#define SUBLET_ARGUMENTS a, b, c, d, e, f, x, y
#endif

using Forwarded = shim::Entry<long(SUBLET_PARAMETERS), shim::SUBLET_FIND>;

}  // namespace

#define SUBLET_FORWARD(name)                                       \
  SUBLET_EXPORT long name(SUBLET_PARAMETERS) {                     \
    static constinit Forwarded entry{#name};                       \
    [[clang::musttail]] return entry.function()(SUBLET_ARGUMENTS); \
  }

#include "forwarded.inc"
