// Our declarations of the part of the CUDA driver API that we call, wrap or simulate. A test checks
// them against NVIDIA's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sublet::cuda {

using Status = unsigned;
constexpr Status kSuccess = 0;
constexpr Status kInvalidValue = 1;
constexpr Status kOutOfMemory = 2;
constexpr Status kNotInitialised = 3;
constexpr Status kNoDevice = 100;
constexpr Status kInvalidDevice = 101;
constexpr Status kInvalidContext = 201;
constexpr Status kInvalidHandle = 400;
constexpr Status kNotFound = 500;
constexpr Status kNotReady = 600;
constexpr Status kNotSupported = 801;
constexpr Status kCaptureUnsupported = 900;
constexpr Status kCaptureInvalidated = 901;

using Device = int;
using Pointer = unsigned long long;  // Also a handle to physical memory.
using Handle = struct Opaque*;       // A context, stream, event, pool, module, array or graph.

constexpr uintptr_t kLegacyStream = 1;
constexpr uintptr_t kPerThreadStream = 2;
constexpr uint64_t kResolvePerThread = 2;
constexpr unsigned kEventWithoutTiming = 2;
constexpr unsigned kCaptureRelaxed = 2;
constexpr unsigned kStackSize = 0;
constexpr unsigned kAttachGlobal = 1;

constexpr unsigned kOnDevice = 1;
constexpr unsigned kOnHost = 2;
struct Location {
  unsigned type;
  int id;
};

constexpr unsigned kPinned = 1;
constexpr unsigned kManaged = 2;
struct PhysicalProperties {
  unsigned type;
  unsigned handle_types;
  Location location;
  unsigned char rest[16];
};

struct PoolProperties {
  unsigned type;
  unsigned handle_types;
  Location location;
  unsigned char rest[72];
};
constexpr unsigned kPoolReleaseThreshold = 4;
constexpr unsigned kPoolReserved = 5;
constexpr unsigned kPoolUsed = 7;

struct ArrayShape {
  size_t width, height;
  unsigned format, channels;
};

constexpr unsigned kFormatFloat = 0x20;
constexpr unsigned kArraySparse = 0x40;
constexpr unsigned kArrayDeferred = 0x80;
struct Array3dShape {
  size_t width, height, depth;
  unsigned format, channels, flags;
};

struct LaunchConfig {
  unsigned grid[3], block[3], shared_bytes;
  Handle stream;
  void* attributes;
  unsigned attribute_count;
};

struct KernelLaunch {
  Handle function;
  unsigned grid[3], block[3], shared_bytes;
  Handle stream;
  void** parameters;
};

constexpr unsigned kAllocationNode = 10;
constexpr unsigned kGraphReserved = 2;
struct AllocationNode {
  PoolProperties pool;
  const void* access;
  size_t access_count;
  size_t bytes;
  Pointer address;
};

struct Uuid {
  unsigned char bytes[16];
};

#define SUBLET_LAUNCH_PARAMETERS \
  Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**

// X(exported name, the version that gives this ABI through cuGetProcAddress, parameters...).
// The shim calls these, or the tools do, and the shim leaves them alone.
#define SUBLET_CUDA_PLAIN(X)                                                                \
  X(cuDriverGetVersion, 2020, int*)                                                         \
  X(cuDeviceGet, 2000, Device*, int)                                                        \
  X(cuDeviceGetCount, 2000, int*)                                                           \
  X(cuDeviceGetName, 2000, char*, int, Device)                                              \
  X(cuDeviceGetUuid_v2, 11040, Uuid*, Device)                                               \
  X(cuDeviceGetMemPool, 11020, Handle*, Device)                                             \
  X(cuDeviceGetGraphMemAttribute, 11040, Device, unsigned, void*)                           \
  X(cuDevicePrimaryCtxGetState, 7000, Device, unsigned*, int*)                              \
  X(cuCtxGetCurrent, 4000, Handle*)                                                         \
  X(cuCtxSetCurrent, 4000, Handle)                                                          \
  X(cuCtxPushCurrent_v2, 4000, Handle)                                                      \
  X(cuCtxPopCurrent_v2, 4000, Handle*)                                                      \
  X(cuCtxGetLimit, 3010, size_t*, unsigned)                                                 \
  X(cuCtxSynchronize, 2000)                                                                 \
  X(cuModuleGetFunction, 2000, Handle*, Handle, const char*)                                \
  X(cuMemAddressReserve, 10020, Pointer*, size_t, size_t, Pointer, unsigned long long)      \
  X(cuMemcpyDtoH_v2, 3020, void*, Pointer, size_t)                                          \
  X(cuMemPoolGetAttribute, 11020, Handle, unsigned, void*)                                  \
  X(cuMemPoolSetAttribute, 11020, Handle, unsigned, void*)                                  \
  X(cuStreamCreate, 2000, Handle*, unsigned)                                                \
  X(cuStreamDestroy_v2, 4000, Handle)                                                       \
  X(cuStreamGetCtx, 9020, Handle, Handle*)                                                  \
  X(cuStreamSynchronize, 2000, Handle)                                                      \
  X(cuStreamIsCapturing, 10000, Handle, unsigned*)                                          \
  X(cuStreamBeginCapture_v2, 10010, Handle, unsigned)                                       \
  X(cuStreamEndCapture, 10000, Handle, Handle*)                                             \
  X(cuThreadExchangeStreamCaptureMode, 10010, unsigned*)                                    \
  X(cuEventCreate, 2000, Handle*, unsigned)                                                 \
  X(cuEventDestroy_v2, 4000, Handle)                                                        \
  X(cuEventRecord, 2000, Handle, Handle)                                                    \
  X(cuEventQuery, 2000, Handle)                                                             \
  X(cuEventSynchronize, 2000, Handle)                                                       \
  X(cuEventElapsedTime, 2000, float*, Handle, Handle)                                       \
  X(cuGraphCreate, 10000, Handle*, unsigned)                                                \
  X(cuGraphDestroy, 10000, Handle)                                                          \
  X(cuGraphAddMemAllocNode, 11040, Handle*, Handle, const Handle*, size_t, AllocationNode*) \
  X(cuGraphGetNodes, 10000, Handle, Handle*, size_t*)                                       \
  X(cuGraphNodeGetType, 10000, Handle, unsigned*)                                           \
  X(cuGraphMemAllocNodeGetParams, 11040, Handle, AllocationNode*)

// The shim wraps these.
#define SUBLET_CUDA_WRAPPED(X)                                                                  \
  X(cuInit, 2000, unsigned)                                                                     \
  X(cuGetProcAddress, 11030, const char*, void**, int, uint64_t)                                \
  X(cuGetProcAddress_v2, 12000, const char*, void**, int, uint64_t, unsigned*)                  \
  X(cuDeviceTotalMem_v2, 3020, size_t*, Device)                                                 \
  X(cuMemGetInfo_v2, 3020, size_t*, size_t*)                                                    \
  X(cuDevicePrimaryCtxRetain, 7000, Handle*, Device)                                            \
  X(cuDevicePrimaryCtxRelease, 7000, Device)                                                    \
  X(cuDevicePrimaryCtxRelease_v2, 11000, Device)                                                \
  X(cuDevicePrimaryCtxReset, 7000, Device)                                                      \
  X(cuDevicePrimaryCtxReset_v2, 11000, Device)                                                  \
  X(cuCtxCreate_v2, 3020, Handle*, unsigned, Device)                                            \
  X(cuCtxCreate_v3, 11040, Handle*, void*, int, unsigned, Device)                               \
  X(cuCtxCreate_v4, 12050, Handle*, void*, unsigned, Device)                                    \
  X(cuCtxDestroy, 2000, Handle)                                                                 \
  X(cuCtxDestroy_v2, 4000, Handle)                                                              \
  X(cuCtxDetach, 2000, Handle)                                                                  \
  X(cuCtxSetLimit, 3010, unsigned, size_t)                                                      \
  X(cuGreenCtxCreate, 12040, Handle*, Handle, Device, unsigned)                                 \
  X(cuGreenCtxDestroy, 12040, Handle)                                                           \
  X(cuModuleLoad, 2000, Handle*, const char*)                                                   \
  X(cuModuleLoadData, 2000, Handle*, const void*)                                               \
  X(cuModuleLoadDataEx, 2010, Handle*, const void*, unsigned, unsigned*, void**)                \
  X(cuModuleLoadFatBinary, 2000, Handle*, const void*)                                          \
  X(cuModuleUnload, 2000, Handle)                                                               \
  X(cuLibraryLoadData, 12000, Handle*, const void*, unsigned*, void**, unsigned, unsigned*,     \
    void**, unsigned)                                                                           \
  X(cuLibraryLoadFromFile, 12000, Handle*, const char*, unsigned*, void**, unsigned, unsigned*, \
    void**, unsigned)                                                                           \
  X(cuLibraryUnload, 12000, Handle)                                                             \
  X(cuMemAlloc_v2, 3020, Pointer*, size_t)                                                      \
  X(cuMemAllocPitch_v2, 3020, Pointer*, size_t*, size_t, size_t, unsigned)                      \
  X(cuMemAllocManaged, 6000, Pointer*, size_t, unsigned)                                        \
  X(cuMemFree_v2, 3020, Pointer)                                                                \
  X(cuArrayCreate_v2, 3020, Handle*, const ArrayShape*)                                         \
  X(cuArray3DCreate_v2, 3020, Handle*, const Array3dShape*)                                     \
  X(cuArrayDestroy, 2000, Handle)                                                               \
  X(cuMipmappedArrayCreate, 5000, Handle*, const Array3dShape*, unsigned)                       \
  X(cuMipmappedArrayDestroy, 5000, Handle)                                                      \
  X(cuMemAllocAsync, 11020, Pointer*, size_t, Handle)                                           \
  X(cuMemAllocAsync_ptsz, 11020, Pointer*, size_t, Handle)                                      \
  X(cuMemAllocFromPoolAsync, 11020, Pointer*, size_t, Handle, Handle)                           \
  X(cuMemAllocFromPoolAsync_ptsz, 11020, Pointer*, size_t, Handle, Handle)                      \
  X(cuMemFreeAsync, 11020, Pointer, Handle)                                                     \
  X(cuMemFreeAsync_ptsz, 11020, Pointer, Handle)                                                \
  X(cuMemPoolCreate, 11020, Handle*, const PoolProperties*)                                     \
  X(cuMemPoolDestroy, 11020, Handle)                                                            \
  X(cuMemPoolTrimTo, 11020, Handle, size_t)                                                     \
  X(cuMemGetDefaultMemPool, 13000, Handle*, Location*, unsigned)                                \
  X(cuMemGetMemPool, 13000, Handle*, Location*, unsigned)                                       \
  X(cuMemCreate, 10020, Pointer*, size_t, const PhysicalProperties*, unsigned long long)        \
  X(cuMemRelease, 10020, Pointer)                                                               \
  X(cuMemRetainAllocationHandle, 11000, Pointer*, void*)                                        \
  X(cuMemMap, 10020, Pointer, size_t, size_t, Pointer, unsigned long long)                      \
  X(cuMemUnmap, 10020, Pointer, size_t)                                                         \
  X(cuGraphInstantiate, 10000, Handle*, Handle, Handle*, char*, size_t)                         \
  X(cuGraphInstantiate_v2, 11000, Handle*, Handle, Handle*, char*, size_t)                      \
  X(cuGraphInstantiateWithFlags, 11040, Handle*, Handle, unsigned long long)                    \
  X(cuGraphInstantiateWithParams, 12000, Handle*, Handle, void*)                                \
  X(cuGraphInstantiateWithParams_ptsz, 12000, Handle*, Handle, void*)                           \
  X(cuGraphExecDestroy, 10000, Handle)                                                          \
  X(cuGraphUpload, 11010, Handle, Handle)                                                       \
  X(cuGraphUpload_ptsz, 11010, Handle, Handle)                                                  \
  X(cuDeviceGraphMemTrim, 11040, Device)                                                        \
  X(cuGraphLaunch, 10000, Handle, Handle)                                                       \
  X(cuGraphLaunch_ptsz, 10000, Handle, Handle)                                                  \
  X(cuLaunchKernel, 4000, SUBLET_LAUNCH_PARAMETERS, void**)                                     \
  X(cuLaunchKernel_ptsz, 7000, SUBLET_LAUNCH_PARAMETERS, void**)                                \
  X(cuLaunchKernelEx, 11060, const LaunchConfig*, Handle, void**, void**)                       \
  X(cuLaunchKernelEx_ptsz, 11060, const LaunchConfig*, Handle, void**, void**)                  \
  X(cuLaunchCooperativeKernel, 9000, SUBLET_LAUNCH_PARAMETERS)                                  \
  X(cuLaunchCooperativeKernel_ptsz, 9000, SUBLET_LAUNCH_PARAMETERS)                             \
  X(cuLaunchCooperativeKernelMultiDevice, 9000, KernelLaunch*, unsigned, unsigned)              \
  X(cuLaunch, 2000, Handle)                                                                     \
  X(cuLaunchGrid, 2000, Handle, int, int)                                                       \
  X(cuLaunchGridAsync, 2000, Handle, int, int, Handle)

#define SUBLET_CUDA_FUNCTIONS(X) SUBLET_CUDA_PLAIN(X) SUBLET_CUDA_WRAPPED(X)

// The type of each function, under its name.
namespace signature {
#define SUBLET_DECLARE(name, version, ...) using name = Status(__VA_ARGS__);
SUBLET_CUDA_FUNCTIONS(SUBLET_DECLARE)
#undef SUBLET_DECLARE
}  // namespace signature

// Whether `exported` is `base` with suffixes such as _v2 or _ptsz.
constexpr bool is_variant_of(const char* exported, const char* base) {
  while (*base != '\0' && *exported == *base) ++exported, ++base;
  return *base == '\0' && (*exported == '\0' || *exported == '_');
}

constexpr bool is_per_thread(const char* exported) {
  for (; *exported != '\0'; ++exported) {
    if (exported[0] == '_' && exported[1] == 'p') return true;
  }
  return false;
}

}  // namespace sublet::cuda
