#include <gmock/gmock.h>

#include "cuda.hpp"
#include "support/calls.hpp"

#ifdef HAVE_CUDA_HEADER
// So that the header declares every version of each function under its exported name.
#define __CUDA_API_VERSION_INTERNAL  // NOLINT
#include <cuda.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace sublet {
namespace {

// We pass on these structs' addresses without looking inside.
bool is_same_call(const std::vector<std::string>& ours, std::vector<std::string> theirs) {
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    if (ours[i] == "*void" && theirs[i].starts_with('*')) theirs[i] = ours[i];
  }
  return ours == theirs;
}

TEST(CudaAbi, MatchesNvidiasHeader) {
#define SAME_CALL(name, ...)                                                        \
  EXPECT_PRED2(is_same_call, call_of(static_cast<cuda::signature::name*>(nullptr)), \
               call_of(decltype (&::name)()))                                       \
      << #name;
  SUBLET_CUDA_FUNCTIONS(SAME_CALL)

  const std::pair<size_t, size_t> numbers[] = {
      {offsetof(cuda::PhysicalProperties, location), offsetof(CUmemAllocationProp, location)},
      {offsetof(cuda::PoolProperties, location), offsetof(CUmemPoolProps, location)},
      {offsetof(cuda::ArrayShape, channels), offsetof(CUDA_ARRAY_DESCRIPTOR, NumChannels)},
      {offsetof(cuda::Array3dShape, flags), offsetof(CUDA_ARRAY3D_DESCRIPTOR, Flags)},
      {offsetof(cuda::LaunchConfig, stream), offsetof(CUlaunchConfig, hStream)},
      {offsetof(cuda::KernelLaunch, stream), offsetof(CUDA_LAUNCH_PARAMS, hStream)},
      {offsetof(cuda::AllocationNode, bytes), offsetof(CUDA_MEM_ALLOC_NODE_PARAMS, bytesize)},
      {cuda::kInvalidValue, CUDA_ERROR_INVALID_VALUE},
      {cuda::kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
      {cuda::kNotInitialised, CUDA_ERROR_NOT_INITIALIZED},
      {cuda::kNoDevice, CUDA_ERROR_NO_DEVICE},
      {cuda::kInvalidDevice, CUDA_ERROR_INVALID_DEVICE},
      {cuda::kInvalidContext, CUDA_ERROR_INVALID_CONTEXT},
      {cuda::kInvalidHandle, CUDA_ERROR_INVALID_HANDLE},
      {cuda::kNotFound, CUDA_ERROR_NOT_FOUND},
      {cuda::kNotReady, CUDA_ERROR_NOT_READY},
      {cuda::kNotSupported, CUDA_ERROR_NOT_SUPPORTED},
      {cuda::kCaptureUnsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED},
      {cuda::kCaptureInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED},
      {cuda::kLegacyStream, reinterpret_cast<size_t>(CU_STREAM_LEGACY)},
      {cuda::kPerThreadStream, reinterpret_cast<size_t>(CU_STREAM_PER_THREAD)},
      {cuda::kResolvePerThread, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM},
      {cuda::kEventWithoutTiming, CU_EVENT_DISABLE_TIMING},
      {cuda::kCaptureRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED},
      {cuda::kStackSize, CU_LIMIT_STACK_SIZE},
      {cuda::kAttachGlobal, CU_MEM_ATTACH_GLOBAL},
      {cuda::kOnDevice, CU_MEM_LOCATION_TYPE_DEVICE},
      {cuda::kOnHost, CU_MEM_LOCATION_TYPE_HOST},
      {cuda::kPinned, CU_MEM_ALLOCATION_TYPE_PINNED},
      {cuda::kManaged, CU_MEM_ALLOCATION_TYPE_MANAGED},
      {cuda::kPoolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD},
      {cuda::kPoolReserved, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT},
      {cuda::kPoolUsed, CU_MEMPOOL_ATTR_USED_MEM_CURRENT},
      {cuda::kFormatFloat, CU_AD_FORMAT_FLOAT},
      {cuda::kArraySparse, CUDA_ARRAY3D_SPARSE},
      {cuda::kArrayDeferred, CUDA_ARRAY3D_DEFERRED_MAPPING},
      {cuda::kAllocationNode, CU_GRAPH_NODE_TYPE_MEM_ALLOC},
      {cuda::kGraphReserved, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT}};
  for (size_t i = 0; const auto& [ours, theirs] : numbers)
    EXPECT_EQ(ours, theirs) << "number " << i++;
}

}  // namespace
}  // namespace sublet

#else

TEST(CudaAbi, MatchesNvidiasHeader) { GTEST_SKIP() << "./dev needs micromamba to fetch cuda.h"; }

#endif
