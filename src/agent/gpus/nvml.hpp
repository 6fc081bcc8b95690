// Our declarations of the part of NVML that we call. A test checks them against NVIDIA's header.
#pragma once

namespace sublet::agent::nvml {

using Status = unsigned;
constexpr Status kSuccess = 0;
constexpr Status kInvalidArgument = 2;
constexpr Status kNotSupported = 3;
constexpr Status kNotFound = 6;
constexpr Status kInsufficientSize = 7;
constexpr Status kDriverNotLoaded = 9;
constexpr Status kTimeout = 10;
constexpr Status kFunctionNotFound = 13;
constexpr Status kGpuIsLost = 15;
constexpr Status kVersionMismatch = 18;
constexpr Status kInUse = 19;
constexpr Status kInsufficientResources = 23;
constexpr Status kArgumentVersionMismatch = 25;

using Device = struct DeviceHandle*;  // Also an instance, a set of events or a GPM sample.

constexpr unsigned kTextSize = 96;
constexpr unsigned kMostNvLinks = 18;

struct PciInfo {
  char legacy_bus_id[16];
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_id;
  unsigned subsystem_id;
  char bus_id[32];
};

constexpr unsigned kMemoryVersion = 0x02000028;
struct Memory {
  unsigned version;
  unsigned long long total;
  unsigned long long reserved;
  unsigned long long free;
  unsigned long long used;
};

struct MemoryV1 {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

constexpr unsigned long long kNoMemoryLimit = ~0ULL;
struct NewMemoryLimits {
  const char* cgroup;
  unsigned long long soft;
  unsigned long long hard;
};

struct MemoryLimits {
  const char* cgroup;
  unsigned long long soft;
  unsigned long long hard;
  unsigned long long used;
};

struct Utilisation {
  unsigned gpu;
  unsigned memory;
};

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct ProcessInfoV1 {
  unsigned pid;
  unsigned long long used_memory;
};

struct ProcessSample {
  unsigned pid;
  unsigned long long at_us;
  unsigned percent;
  unsigned others[3];
};

// The profiles with these numbers have 1, 2, 3, 4 and 7 slices, and no special engines.
constexpr unsigned kPlainProfiles = 5;
constexpr unsigned kGpuInstanceProfiles = 17;
constexpr unsigned kComputeInstanceProfiles = 8;
struct GpuInstanceProfile {
  unsigned id;
  unsigned peer_to_peer;
  unsigned slices;
  unsigned instances;
  unsigned multiprocessors;
  unsigned engines[5];
  unsigned long long memory_mib;
};

struct ComputeInstanceProfile {
  unsigned id;
  unsigned slices;
  unsigned others[7];
};

struct Placement {
  unsigned start;
  unsigned size;
};

struct GpuInstanceInfo {
  Device device;
  unsigned id;
  unsigned profile;
  Placement placement;
};

constexpr unsigned char kFabricNotSupported = 0;
constexpr unsigned char kFabricInProgress = 2;
constexpr unsigned char kFabricCompleted = 3;
struct FabricInfo {
  unsigned char cluster_uuid[16];
  Status status;
  unsigned clique;
  unsigned char state;
};

constexpr unsigned kSameSwitch = 10;
constexpr unsigned kSameSwitches = 20;
constexpr unsigned kSameHostBridge = 30;
constexpr unsigned kSameNumaNode = 40;
constexpr unsigned kSameSystem = 50;

constexpr unsigned kRemoteSwitch = 2;
constexpr unsigned kAffinityScopeNode = 0;

constexpr unsigned kUncorrected = 1;
constexpr unsigned kSinceReset = 0;
constexpr unsigned kDieSensor = 0;
constexpr unsigned kSlowdownThreshold = 1;
constexpr unsigned long long kThermalSlowdown = 0x40;
constexpr unsigned long long kPowerBrake = 0x80;

constexpr unsigned long long kXidEvent = 8;
struct EventData {
  Device device;
  unsigned long long type;
  unsigned long long data;
  unsigned instances[2];
};

constexpr unsigned kSmActivity = 2;
constexpr unsigned kMemoryBandwidth = 10;
struct GpmMetric {
  unsigned id;
  Status status;
  double percent;
  char* names[3];
};

constexpr unsigned kGpmVersion = 1;
struct GpmMetrics {
  unsigned version;
  unsigned count;
  Device earlier;
  Device later;
  GpmMetric metrics[333];
};

// Applies X(name, parameters...) to each function that returns a Status.
#define SUBLET_NVML_FUNCTIONS(X)                                                            \
  X(nvmlInit_v2)                                                                            \
  X(nvmlShutdown)                                                                           \
  X(nvmlSystemGetDriverVersion, char*, unsigned)                                            \
  X(nvmlSystemGetCudaDriverVersion_v2, int*)                                                \
  X(nvmlDeviceGetCount_v2, unsigned*)                                                       \
  X(nvmlDeviceGetHandleByIndex_v2, unsigned, Device*)                                       \
  X(nvmlDeviceGetUUID, Device, char*, unsigned)                                             \
  X(nvmlDeviceGetName, Device, char*, unsigned)                                             \
  X(nvmlDeviceGetSerial, Device, char*, unsigned)                                           \
  X(nvmlDeviceGetMinorNumber, Device, unsigned*)                                            \
  X(nvmlDeviceGetPciInfo_v3, Device, PciInfo*)                                              \
  X(nvmlDeviceGetMemoryInfo_v2, Device, Memory*)                                            \
  X(nvmlDeviceGetUtilizationRates, Device, Utilisation*)                                    \
  X(nvmlDeviceGetComputeRunningProcesses_v3, Device, unsigned*, ProcessInfo*)               \
  X(nvmlDeviceGetGraphicsRunningProcesses_v3, Device, unsigned*, ProcessInfo*)              \
  X(nvmlDeviceGetPersistenceMode, Device, unsigned*)                                        \
  X(nvmlDeviceGetMigMode, Device, unsigned*, unsigned*)                                     \
  X(nvmlDeviceGetMemoryAffinity, Device, unsigned, unsigned long*, unsigned)                \
  X(nvmlDeviceGetTopologyCommonAncestor, Device, Device, unsigned*)                         \
  X(nvmlDeviceGetNvLinkState, Device, unsigned, unsigned*)                                  \
  X(nvmlDeviceGetNvLinkRemoteDeviceType, Device, unsigned, unsigned*)                       \
  X(nvmlDeviceGetNvLinkRemotePciInfo_v2, Device, unsigned, PciInfo*)                        \
  X(nvmlDeviceGetGpuFabricInfo, Device, FabricInfo*)                                        \
  X(nvmlDeviceGetVbiosVersion, Device, char*, unsigned)                                     \
  X(nvmlDeviceGetTotalEccErrors, Device, unsigned, unsigned, unsigned long long*)           \
  X(nvmlDeviceGetRemappedRows, Device, unsigned*, unsigned*, unsigned*, unsigned*)          \
  X(nvmlDeviceGetCurrPcieLinkWidth, Device, unsigned*)                                      \
  X(nvmlDeviceGetTemperature, Device, unsigned, unsigned*)                                  \
  X(nvmlDeviceGetTemperatureThreshold, Device, unsigned, unsigned*)                         \
  X(nvmlDeviceGetCurrentClocksThrottleReasons, Device, unsigned long long*)                 \
  X(nvmlEventSetCreate, Device*)                                                            \
  X(nvmlDeviceRegisterEvents, Device, unsigned long long, Device)                           \
  X(nvmlEventSetWait_v2, Device, EventData*, unsigned)                                      \
  X(nvmlDeviceGetHandleByUUID, const char*, Device*)                                        \
  X(nvmlDeviceGetMemoryInfo, Device, MemoryV1*)                                             \
  X(nvmlDeviceGetMPSComputeRunningProcesses_v3, Device, unsigned*, ProcessInfo*)            \
  X(nvmlDeviceGetProcessUtilization, Device, ProcessSample*, unsigned*, unsigned long long) \
  X(nvmlDeviceGetTotalEnergyConsumption, Device, unsigned long long*)                       \
  X(nvmlDeviceGetGpuInstanceProfileInfo, Device, unsigned, GpuInstanceProfile*)             \
  X(nvmlDeviceGetGpuInstancePossiblePlacements_v2, Device, unsigned, Placement*, unsigned*) \
  X(nvmlDeviceCreateGpuInstanceWithPlacement, Device, unsigned, const Placement*, Device*)  \
  X(nvmlDeviceGetGpuInstances, Device, unsigned, Device*, unsigned*)                        \
  X(nvmlDeviceGetMigDeviceHandleByIndex, Device, unsigned, Device*)                         \
  X(nvmlDeviceGetGpuInstanceId, Device, unsigned*)                                          \
  X(nvmlDeviceGetComputeInstanceId, Device, unsigned*)                                      \
  X(nvmlGpuInstanceGetInfo, Device, GpuInstanceInfo*)                                       \
  X(nvmlGpuInstanceDestroy, Device)                                                         \
  X(nvmlGpuInstanceGetComputeInstanceProfileInfo, Device, unsigned, unsigned,               \
    ComputeInstanceProfile*)                                                                \
  X(nvmlGpuInstanceCreateComputeInstance, Device, unsigned, Device*)                        \
  X(nvmlGpuInstanceGetComputeInstances, Device, unsigned, Device*, unsigned*)               \
  X(nvmlComputeInstanceDestroy, Device)                                                     \
  X(nvmlGpmSampleAlloc, Device*)                                                            \
  X(nvmlGpmSampleFree, Device)                                                              \
  X(nvmlGpmSampleGet, Device, Device)                                                       \
  X(nvmlGpmMigSampleGet, Device, unsigned, Device)                                          \
  X(nvmlGpmMetricsGet, GpmMetrics*)

// These are newer than the header that the test has, and follow NVIDIA's reference for driver 615.
#define SUBLET_NVML_R615_FUNCTIONS(X)                       \
  X(nvmlDeviceSetMemoryLimits_v1, Device, NewMemoryLimits*) \
  X(nvmlDeviceGetMemoryLimits_v1, Device, MemoryLimits*)

// The type of each function, under its name. The agent looks them up at run time.
namespace signature {
#define SUBLET_DECLARE(name, ...) using name = Status(__VA_ARGS__);
SUBLET_NVML_FUNCTIONS(SUBLET_DECLARE)
SUBLET_NVML_R615_FUNCTIONS(SUBLET_DECLARE)
#undef SUBLET_DECLARE
}  // namespace signature

}  // namespace sublet::agent::nvml
