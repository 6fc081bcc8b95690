// Takes GPU memory by each of CUDA's paths, and shows what CUDA and NVML make of it.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "agent/gpus/nvml.hpp"
#include "commands.hpp"
#include "driver.hpp"

namespace gpuload {
namespace {

namespace nvml = sublet::agent::nvml;

constexpr size_t kMiB = size_t{1} << 20;
constexpr Location kFirstGpu{kOnDevice, 0};

// The handle is released at once: the mapping alone keeps the memory.
void map_physical(size_t bytes) {
  const PhysicalProperties properties{.type = kPinned, .location = kFirstGpu};
  Pointer address = 0, physical = 0;
  api::cuMemCreate(&physical, bytes, &properties, 0ULL);
  api::cuMemAddressReserve(&address, bytes, 0UL, 0ULL, 0ULL);
  api::cuMemMap(address, bytes, 0UL, physical, 0ULL);
  api::cuMemRelease(physical);
}

void launch_allocating_graph(size_t bytes, Handle stream) {
  Handle graph = nullptr, executable = nullptr;
  Pointer address = 0;
  api::cuStreamBeginCapture_v2(stream, 0U);
  api::cuMemAllocAsync(&address, bytes, stream);
  api::cuStreamEndCapture(stream, &graph);
  api::cuGraphInstantiateWithFlags(&executable, graph, 0ULL);
  api::cuGraphLaunch(executable, stream);
}

void take(const std::string& path, size_t mib, Handle stream) {
  const size_t bytes = mib * kMiB;
  Pointer address = 0;
  Handle made = nullptr;
  if (path == "plain") return api::cuMemAlloc_v2(&address, bytes);
  if (path == "managed") return api::cuMemAllocManaged(&address, bytes, kAttachGlobal);
  if (path == "async") return api::cuMemAllocAsync(&address, bytes, stream);
  if (path == "virtual") return map_physical(bytes + bytes % (2 * kMiB));
  if (path == "graph") return launch_allocating_graph(bytes, stream);
  if (size_t pitch = 0; path == "pitch")
    return api::cuMemAllocPitch_v2(&address, &pitch, kMiB / 4 - 100, 4 * mib, 4U);
  if (path == "array") {
    const Array3dShape shape{2048, 2048, (mib + 63) / 64, kFormatFloat, 4, 0};
    return api::cuArray3DCreate_v2(&made, &shape);
  }
  if (path != "pool") throw std::invalid_argument("--path: there is no path named " + path);
  const PoolProperties properties{.type = kPinned, .location = kFirstGpu};
  api::cuMemPoolCreate(&made, &properties);
  api::cuMemAllocFromPoolAsync(&address, bytes, made, stream);
}

std::string uuid_of_gpu() {
  Uuid uuid{};
  api::cuDeviceGetUuid_v2(&uuid, 0);
  std::string text = "GPU";
  for (size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    text += {"0123456789abcdef"[uuid.bytes[i] / 16], "0123456789abcdef"[uuid.bytes[i] % 16]};
  }
  return text;
}

// Leaves out what NVML will not say, as inside a MIG instance.
void print_nvml_view(const std::string& uuid) {
  void* library = open_library("libnvidia-ml.so.1");
#define NVML(name, ...) \
  (reinterpret_cast<nvml::signature::name*>(dlsym(library, #name))(__VA_ARGS__) == nvml::kSuccess)
  nvml::Device card = nullptr;
  nvml::Memory memory{.version = nvml::kMemoryVersion};
  if (!NVML(nvmlInit_v2) || !NVML(nvmlDeviceGetHandleByUUID, uuid.c_str(), &card)) return;
  if (NVML(nvmlDeviceGetMemoryInfo_v2, card, &memory))
    std::printf(R"(, "nvml_total_mib": %llu, "nvml_free_mib": %llu)", memory.total / kMiB,
                memory.free / kMiB);
  std::array<nvml::ProcessInfo, 256> processes{};
  unsigned plain = processes.size() / 2, served = plain;
  if (!NVML(nvmlDeviceGetComputeRunningProcesses_v3, card, &plain, processes.data())) plain = 0;
  if (!NVML(nvmlDeviceGetMPSComputeRunningProcesses_v3, card, &served, &processes.at(plain)))
    served = 0;
  std::printf(R"(, "processes": [)");
  for (unsigned i = 0; i < plain + served; ++i)
    std::printf(R"(%s{"pid": %u, "mib": %llu})", i == 0 ? "" : ", ", processes[i].pid,
                processes[i].used_memory / kMiB);
  std::printf("]");
}

void print_views_now() {
  size_t free = 0, total = 0;
  api::cuMemGetInfo_v2(&free, &total);
  const std::string uuid = uuid_of_gpu();
  std::printf(R"({"gpu": "%s", "pid": %d, "total_mib": %zu, "free_mib": %zu)", uuid.c_str(),
              getpid(), total / kMiB, free / kMiB);
  print_nvml_view(uuid);
  std::puts("}");
}

}  // namespace

void allocate(uint64_t mib, const Options& options) {
  Handle stream = start();
  take(options.path, mib, stream);
  api::cuStreamSynchronize(stream);
  print_views_now();
  std::this_thread::sleep_for(std::chrono::seconds(options.hold_seconds));
}

void print_views() {
  start();
  print_views_now();
}

}  // namespace gpuload
