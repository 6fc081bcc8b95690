// The part of AMD SMI's C interface that the agent uses, as of ROCm 6.2 and 7.
//
// Its structs change size between releases. So only their first fields are declared, which have
// stayed where they are, followed by more room than any release writes.
#pragma once

#include <cstdint>

namespace sublet::agent::amd_smi {

using Status = uint32_t;
using Handle = void*;

constexpr Status kSuccess = 0;
constexpr uint64_t kInitGpus = 2;
constexpr uint32_t kVram = 0;
constexpr unsigned kUuidSize = 38;

// `amdsmi_asic_info_t` and `amdsmi_driver_info_t`.
struct Named {
  alignas(8) char text[4096];
};

struct EngineUsage {
  uint32_t graphics_percent;
  uint32_t memory_percent;
  uint32_t rest[62];
};

struct ErrorCount {
  uint64_t correctable;
  uint64_t uncorrectable;
  uint64_t rest[30];
};

namespace signature {
using amdsmi_init = Status(uint64_t flags);
using amdsmi_shut_down = Status();
using amdsmi_get_socket_handles = Status(uint32_t* count, Handle* sockets);
using amdsmi_get_processor_handles = Status(Handle socket, uint32_t* count, Handle* processors);
using amdsmi_get_gpu_device_uuid = Status(Handle, unsigned* size, char* uuid);
// From the lowest bit: function (3), device (5), bus (8) and domain.
using amdsmi_get_gpu_device_bdf = Status(Handle, uint64_t* address);
using amdsmi_get_gpu_asic_info = Status(Handle, Named* market_name);
using amdsmi_get_gpu_driver_info = Status(Handle, Named* version);
using amdsmi_get_gpu_memory_total = Status(Handle, uint32_t kind, uint64_t* bytes);
using amdsmi_get_gpu_memory_usage = Status(Handle, uint32_t kind, uint64_t* bytes);
using amdsmi_get_gpu_activity = Status(Handle, EngineUsage*);
using amdsmi_get_gpu_total_ecc_count = Status(Handle, ErrorCount*);
// With a count of zero, it only counts them.
using amdsmi_get_gpu_process_list = Status(Handle, uint32_t* count, void* processes);
using amdsmi_topo_get_numa_node_number = Status(Handle, uint32_t* node);
}  // namespace signature

}  // namespace sublet::agent::amd_smi
