// What a share sees through NVML: its own memory, its own processes and their use of the card.
#include <sys/time.h>

#include <algorithm>
#include <cstring>

#include "../containers.hpp"
#include "../ledger.hpp"

using namespace shim;
using namespace shim::nvml;

namespace {

const Ledger* ledger() {
  static constinit Mutex mutex;
  static constinit Ledger opened;
  const Lock lock(mutex);
  return limits() != nullptr && opened.open() ? &opened : nullptr;
}

bool is_shared(Device device) {
  std::array<char, kTextSize> uuid{};
  return real::nvmlDeviceGetUUID(device, uuid.data(), kTextSize) == kSuccess &&
         std::strcmp(uuid.data(), limits()->gpu) == 0;
}

// Keeps the entries that are the share's, under their ids in the pod.
template <class Entry>
unsigned keep_own(Entry* entries, unsigned count) {
  const LedgerRows rows = ledger()->rows();
  unsigned kept = 0;
  for (Entry entry : std::span(entries, count)) {
    const auto* row =
        std::ranges::find_if(rows, [&](const LedgerRow& each) { return each.is(entry.pid); });
    if (row == rows.end()) continue;
    entry.pid = row->pid;
    entries[kept++] = entry;
  }
  return kept;
}

template <class From, class To, class Convert>
Status hand_over(const From* entries, unsigned found, unsigned* count, To* out, Convert convert) {
  if (count == nullptr) return kInvalidArgument;
  if (std::exchange(*count, found) < found || (out == nullptr && found > 0))
    return kInsufficientSize;
  std::transform(entries, entries + found, out, convert);
  return kSuccess;
}

template <class List, class Info>
Status own_processes(List& list, Device device, unsigned* count, Info* out) {
  if (ledger() == nullptr) return kNotSupported;
  Listing all;
  all.count = all.processes.size();
  if (const Status status = list(device, &all.count, all.processes.data()); status != kSuccess)
    return status;
  return hand_over(all.processes.data(), keep_own(all.processes.data(), all.count), count, out,
                   [](const ProcessInfo& process) {
                     if constexpr (std::is_same_v<Info, ProcessInfo>) {
                       return process;
                     } else {
                       return Info{process.pid, process.used_memory};
                     }
                   });
}

struct Samples {
  Status read(Device device, unsigned long long after_us) {
    if (ledger() == nullptr) return kNotSupported;
    count = entries.size();
    const Status status =
        real::nvmlDeviceGetProcessUtilization(device, entries.data(), &count, after_us);
    count = status == kSuccess ? keep_own(entries.data(), count) : 0;
    return status == kSuccess && count == 0 ? kNotFound : status;
  }

  std::array<ProcessSample, 1024> entries;
  unsigned count = 0;
};

template <class Reply>
Status clamp_memory(Status status, Device device, Reply* out) {
  if (status != kSuccess) return status;
  if (ledger() == nullptr) return kNotSupported;
  if (!is_shared(device)) return status;
  const MemoryView view(ledger()->held_by_others(), out->free);
  out->total = view.total;
  out->free = view.free;
  out->used = view.total - view.free;
  if constexpr (std::is_same_v<Reply, Memory>) out->reserved = 0;
  return status;
}

}  // namespace

SUBLET_EXPORT Status nvmlDeviceGetMemoryInfo(Device device, MemoryV1* out) {
  return clamp_memory(real::nvmlDeviceGetMemoryInfo(device, out), device, out);
}
SUBLET_EXPORT Status nvmlDeviceGetMemoryInfo_v2(Device device, Memory* out) {
  return clamp_memory(real::nvmlDeviceGetMemoryInfo_v2(device, out), device, out);
}

#define SUBLET_LIST(name, suffix, Info)                                           \
  SUBLET_EXPORT Status name##suffix(Device device, unsigned* count, Info out[]) { \
    return own_processes(real::name##_v3, device, count, out);                    \
  }
#define SUBLET_LISTS(name)           \
  SUBLET_LIST(name, , ProcessInfoV1) \
  SUBLET_LIST(name, _v2, ProcessInfo) SUBLET_LIST(name, _v3, ProcessInfo)
SUBLET_LISTS(nvmlDeviceGetComputeRunningProcesses)
SUBLET_LISTS(nvmlDeviceGetGraphicsRunningProcesses)
SUBLET_LISTS(nvmlDeviceGetMPSComputeRunningProcesses)

SUBLET_EXPORT Status nvmlDeviceGetProcessUtilization(Device device, ProcessSample* out,
                                                     unsigned* count, unsigned long long after_us) {
  Samples samples;
  const Status status = samples.read(device, after_us);
  return status != kSuccess
             ? status
             : hand_over(samples.entries.data(), samples.count, count, out, std::identity());
}

// The sum of the latest sample of each of the share's processes, in place of the card's figure.
SUBLET_EXPORT Status nvmlDeviceGetUtilizationRates(Device device, Utilisation* out) {
  if (out == nullptr) return kInvalidArgument;
  timeval time{};
  gettimeofday(&time, nullptr);
  Samples samples;
  const Status status = samples.read(device, (time.tv_sec - 1) * 1'000'000 + time.tv_usec);
  if (status != kSuccess && status != kNotFound) return status;
  *out = {};
  const std::span found(samples.entries.data(), samples.count);
  for (const ProcessSample& sample : found) {
    if (std::ranges::any_of(found, [&](const ProcessSample& other) {
          return other.pid == sample.pid && other.at_us > sample.at_us;
        }))
      continue;
    *out = {std::min(out->gpu + sample.percent, 100U),
            std::min(out->memory + sample.others[0], 100U)};
  }
  return kSuccess;
}

// These would name the neighbours' processes.
SUBLET_EXPORT Status nvmlDeviceGetRunningProcessDetailList() { return kNotSupported; }
SUBLET_EXPORT Status nvmlDeviceGetProcessesUtilizationInfo() { return kNotSupported; }
SUBLET_EXPORT Status nvmlDeviceGetAccountingPids() { return kNotSupported; }
SUBLET_EXPORT Status nvmlDeviceGetAccountingStats() { return kNotSupported; }
