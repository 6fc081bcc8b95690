// Our declarations of the part of NVML that we call. A test checks them against NVIDIA's header.
#pragma once

namespace sublet::agent::nvml {

using Status = unsigned;
constexpr Status kSuccess = 0;
constexpr Status kInvalidArgument = 2;
constexpr Status kNotSupported = 3;
constexpr Status kInsufficientSize = 7;
constexpr Status kDriverNotLoaded = 9;
constexpr Status kFunctionNotFound = 13;
constexpr Status kGpuIsLost = 15;
constexpr Status kVersionMismatch = 18;
constexpr Status kArgumentVersionMismatch = 25;

using Device = struct DeviceHandle*;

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

// Applies X(name, parameters...) to each function that returns a Status.
#define SUBLET_NVML_FUNCTIONS(X)                                               \
  X(nvmlInit_v2)                                                               \
  X(nvmlShutdown)                                                              \
  X(nvmlSystemGetDriverVersion, char*, unsigned)                               \
  X(nvmlSystemGetCudaDriverVersion_v2, int*)                                   \
  X(nvmlDeviceGetCount_v2, unsigned*)                                          \
  X(nvmlDeviceGetHandleByIndex_v2, unsigned, Device*)                          \
  X(nvmlDeviceGetUUID, Device, char*, unsigned)                                \
  X(nvmlDeviceGetName, Device, char*, unsigned)                                \
  X(nvmlDeviceGetSerial, Device, char*, unsigned)                              \
  X(nvmlDeviceGetMinorNumber, Device, unsigned*)                               \
  X(nvmlDeviceGetPciInfo_v3, Device, PciInfo*)                                 \
  X(nvmlDeviceGetMemoryInfo_v2, Device, Memory*)                               \
  X(nvmlDeviceGetUtilizationRates, Device, Utilisation*)                       \
  X(nvmlDeviceGetComputeRunningProcesses_v3, Device, unsigned*, ProcessInfo*)  \
  X(nvmlDeviceGetGraphicsRunningProcesses_v3, Device, unsigned*, ProcessInfo*) \
  X(nvmlDeviceGetPersistenceMode, Device, unsigned*)                           \
  X(nvmlDeviceGetMigMode, Device, unsigned*, unsigned*)                        \
  X(nvmlDeviceGetMemoryAffinity, Device, unsigned, unsigned long*, unsigned)   \
  X(nvmlDeviceGetTopologyCommonAncestor, Device, Device, unsigned*)            \
  X(nvmlDeviceGetNvLinkState, Device, unsigned, unsigned*)                     \
  X(nvmlDeviceGetNvLinkRemoteDeviceType, Device, unsigned, unsigned*)          \
  X(nvmlDeviceGetNvLinkRemotePciInfo_v2, Device, unsigned, PciInfo*)           \
  X(nvmlDeviceGetGpuFabricInfo, Device, FabricInfo*)

// The type of each function, under its name. The agent looks them up at run time.
namespace signature {
#define SUBLET_DECLARE(name, ...) using name = Status(__VA_ARGS__);
SUBLET_NVML_FUNCTIONS(SUBLET_DECLARE)
#undef SUBLET_DECLARE
}  // namespace signature

}  // namespace sublet::agent::nvml
