#include <gmock/gmock.h>

#include "agent/gpus/nvml.hpp"
#include "support/calls.hpp"

#ifdef HAVE_NVML_HEADER
#include <nvml.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

namespace ours = sublet::agent::nvml;

using sublet::call_of;

TEST(NvmlAbi, MatchesNvidiasHeader) {
#define SAME_CALL(name, ...)                                                                      \
  EXPECT_EQ(call_of(static_cast<ours::signature::name*>(nullptr)), call_of(decltype (&::name)())) \
      << #name;
  SUBLET_NVML_FUNCTIONS(SAME_CALL)

  EXPECT_EQ(offsetof(ours::PciInfo, bus), offsetof(nvmlPciInfo_t, bus));
  EXPECT_EQ(offsetof(ours::PciInfo, bus_id), offsetof(nvmlPciInfo_t, busId));
  EXPECT_EQ(offsetof(ours::Memory, total), offsetof(nvmlMemory_v2_t, total));
  EXPECT_EQ(offsetof(ours::Memory, reserved), offsetof(nvmlMemory_v2_t, reserved));
  EXPECT_EQ(offsetof(ours::Memory, free), offsetof(nvmlMemory_v2_t, free));
  EXPECT_EQ(offsetof(ours::Utilisation, gpu), offsetof(nvmlUtilization_t, gpu));
  EXPECT_EQ(offsetof(ours::ProcessInfo, used_memory), offsetof(nvmlProcessInfo_t, usedGpuMemory));
  EXPECT_EQ(offsetof(ours::FabricInfo, status), offsetof(nvmlGpuFabricInfo_t, status));
  EXPECT_EQ(offsetof(ours::FabricInfo, state), offsetof(nvmlGpuFabricInfo_t, state));

  EXPECT_EQ(offsetof(ours::MemoryV1, free), offsetof(nvmlMemory_t, free));
  EXPECT_EQ(sizeof(ours::ProcessInfoV1), sizeof(nvmlProcessInfo_v1_t));
  EXPECT_EQ(offsetof(ours::ProcessSample, percent),
            offsetof(nvmlProcessUtilizationSample_t, smUtil));
  EXPECT_EQ(offsetof(ours::GpuInstanceProfile, slices),
            offsetof(nvmlGpuInstanceProfileInfo_t, sliceCount));
  EXPECT_EQ(offsetof(ours::GpuInstanceProfile, memory_mib),
            offsetof(nvmlGpuInstanceProfileInfo_t, memorySizeMB));
  EXPECT_EQ(offsetof(ours::ComputeInstanceProfile, slices),
            offsetof(nvmlComputeInstanceProfileInfo_t, sliceCount));
  EXPECT_EQ(offsetof(ours::GpuInstanceInfo, placement), offsetof(nvmlGpuInstanceInfo_t, placement));

  EXPECT_EQ(offsetof(ours::EventData, type), offsetof(nvmlEventData_t, eventType));
  EXPECT_EQ(offsetof(ours::EventData, data), offsetof(nvmlEventData_t, eventData));

  EXPECT_EQ(offsetof(ours::GpmMetrics, later), offsetof(nvmlGpmMetricsGet_t, sample2));
  EXPECT_EQ(offsetof(ours::GpmMetric, percent), offsetof(nvmlGpmMetric_t, value));
  EXPECT_EQ(offsetof(ours::ProcessInfo, gpu_instance), offsetof(nvmlProcessInfo_t, gpuInstanceId));

  const std::pair<unsigned, unsigned> constants[] = {
      {ours::kSmActivity, NVML_GPM_METRIC_SM_UTIL},
      {ours::kMemoryBandwidth, NVML_GPM_METRIC_DRAM_BW_UTIL},
      {ours::kGpmVersion, NVML_GPM_METRICS_GET_VERSION},
      {ours::kTimeout, NVML_ERROR_TIMEOUT},
      {ours::kUncorrected, NVML_MEMORY_ERROR_TYPE_UNCORRECTED},
      {ours::kSinceReset, NVML_VOLATILE_ECC},
      {ours::kDieSensor, NVML_TEMPERATURE_GPU},
      {ours::kSlowdownThreshold, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN},
      {ours::kThermalSlowdown, nvmlClocksThrottleReasonHwThermalSlowdown},
      {ours::kPowerBrake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown},
      {ours::kXidEvent, nvmlEventTypeXidCriticalError},
      {ours::kSuccess, NVML_SUCCESS},
      {ours::kInvalidArgument, NVML_ERROR_INVALID_ARGUMENT},
      {ours::kNotSupported, NVML_ERROR_NOT_SUPPORTED},
      {ours::kNotFound, NVML_ERROR_NOT_FOUND},
      {ours::kInUse, NVML_ERROR_IN_USE},
      {ours::kInsufficientResources, NVML_ERROR_INSUFFICIENT_RESOURCES},
      {ours::kPlainProfiles, NVML_GPU_INSTANCE_PROFILE_7_SLICE + 1},
      {ours::kGpuInstanceProfiles, NVML_GPU_INSTANCE_PROFILE_COUNT},
      {ours::kComputeInstanceProfiles, NVML_COMPUTE_INSTANCE_PROFILE_COUNT},
      {ours::kInsufficientSize, NVML_ERROR_INSUFFICIENT_SIZE},
      {ours::kDriverNotLoaded, NVML_ERROR_DRIVER_NOT_LOADED},
      {ours::kFunctionNotFound, NVML_ERROR_FUNCTION_NOT_FOUND},
      {ours::kGpuIsLost, NVML_ERROR_GPU_IS_LOST},
      {ours::kVersionMismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH},
      {ours::kArgumentVersionMismatch, NVML_ERROR_ARGUMENT_VERSION_MISMATCH},
      {ours::kTextSize, NVML_DEVICE_UUID_V2_BUFFER_SIZE},
      {ours::kTextSize, NVML_DEVICE_NAME_V2_BUFFER_SIZE},
      {ours::kMostNvLinks, NVML_NVLINK_MAX_LINKS},
      {ours::kMemoryVersion, nvmlMemory_v2},
      {ours::kFabricNotSupported, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED},
      {ours::kFabricInProgress, NVML_GPU_FABRIC_STATE_IN_PROGRESS},
      {ours::kFabricCompleted, NVML_GPU_FABRIC_STATE_COMPLETED},
      {ours::kSameSwitch, NVML_TOPOLOGY_SINGLE},
      {ours::kSameSwitches, NVML_TOPOLOGY_MULTIPLE},
      {ours::kSameHostBridge, NVML_TOPOLOGY_HOSTBRIDGE},
      {ours::kSameNumaNode, NVML_TOPOLOGY_NODE},
      {ours::kSameSystem, NVML_TOPOLOGY_SYSTEM},
      {ours::kRemoteSwitch, NVML_NVLINK_DEVICE_TYPE_SWITCH},
      {ours::kAffinityScopeNode, NVML_AFFINITY_SCOPE_NODE}};
  for (size_t i = 0; const auto& [mine, theirs] : constants)
    EXPECT_EQ(mine, theirs) << "constant " << i++;
}

}  // namespace

#else

TEST(NvmlAbi, MatchesNvidiasHeader) { GTEST_SKIP() << "./dev needs micromamba to fetch nvml.h"; }

#endif
