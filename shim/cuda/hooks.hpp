// The functions that the shim defines in place of the driver's.
#pragma once

#include "../driver.hpp"

namespace shim {

using namespace cuda;

inline uint64_t key_of(Handle handle) { return reinterpret_cast<uint64_t>(handle); }

// In a _ptsz function a null stream is the thread's own. The shim's calls must say so outright.
inline Handle per_thread(Handle stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how the API names it.
  return stream == nullptr ? reinterpret_cast<Handle>(kPerThreadStream) : stream;
}

// Work given to such a stream goes into a graph, and does not run.
inline bool is_capturing(Handle stream) {
  unsigned capturing = 0;
  return real::cuStreamIsCapturing(stream, &capturing) != kSuccess || capturing != 0;
}

// Makes the process a member of its share, the first time that it is called.
Status join();

}  // namespace shim

#define SUBLET_DECLARE(name, ...) SUBLET_EXPORT sublet::cuda::signature::name name;
SUBLET_CUDA_WRAPPED(SUBLET_DECLARE)
#undef SUBLET_DECLARE
