// What the simulated NVML says is happening on a card, and its memory limits for cgroups.
#include <algorithm>
#include <chrono>

#include "../mig.hpp"
#include "handles.hpp"

using namespace sim;

namespace {

constexpr int64_t kIdleWatts = 70, kBusyWatts = 700;

// A process outside the caller's namespace is listed with the id 0.
Status list_processes(Device device, bool under_mps, unsigned* count, ProcessInfo* out) {
  std::vector<ProcessInfo> all;
  if (has_fault("process", device) && !under_mps)
    all.push_back({1, card(device).total_mib * kMiB / 4, ~0U, ~0U});
  const CardState state = look(device);
  for (unsigned seat = 0; seat < state.count; ++seat) {
    const Client& client = state.clients[seat];
    const pid_t pid = unit(device).shared->process_in(seat);
    if (client.bytes == 0 || pid < 0 || (client.mps_percent > 0) != under_mps) continue;
    if (unit(device).slot >= 0 && client.engine != unit(device).slot) continue;
    all.push_back({static_cast<unsigned>(pid), client.bytes, state.mig ? client.engine + 1U : ~0U,
                   state.mig ? 0 : ~0U});
  }
  return give_list(all, count, out);
}

Status check_limits(Device device, uint64_t cgroup) {
  if (std::stoi(loaded_driver().version) < 615) return kFunctionNotFound;
  if (look(device).mig) return kNotSupported;
  return cgroup == 0 ? kInvalidArgument : kSuccess;
}

}  // namespace

Status nvmlDeviceGetMemoryInfo_v2(Device device, Memory* out) {
  if (out->version != kMemoryVersion) return kArgumentVersionMismatch;
  if (has_fault("lost", device)) return kGpuIsLost;
  CardState state = look(device);
  out->total = card(device).total_mib * kMiB;
  out->reserved = card(device).reserved_mib * kMiB;
  out->used = state.bytes_in_use() +
              (has_fault("process", device) || has_fault("memory", device) ? out->total / 4 : 0);
  if (const int slot = unit(device).slot; slot >= 0 && state.engines[slot].profile != 0)
    *out = {.version = kMemoryVersion,
            .total = mib_of(card(device), mig_profile(state.engines[slot].profile)) * kMiB,
            .used = state.bytes_of_engine(slot)};
  const uint64_t cgroup = own_cgroup();
  if (const CgroupLimit* limit = cgroup == 0 ? nullptr : state.limit_of(cgroup))
    *out = {.version = kMemoryVersion, .total = limit->hard, .used = state.bytes_of_cgroup(cgroup)};
  out->used = std::min(out->used, out->total - out->reserved);
  return give(&out->free, out->total - out->reserved - out->used);
}

Status nvmlDeviceGetMemoryInfo(Device device, MemoryV1* out) {
  Memory memory{.version = kMemoryVersion};
  const Status status = nvmlDeviceGetMemoryInfo_v2(device, &memory);
  *out = {memory.total, memory.free, memory.used + memory.reserved};
  return status;
}

Status nvmlDeviceGetUtilizationRates(Device device, Utilisation* out) {
  const CardState state = look(device);
  if (state.mig) return kNotSupported;
  return give(
      out, has_fault("process", device) ? Utilisation{75, 25} : Utilisation{state.percent_busy, 0});
}

Status nvmlDeviceGetTotalEnergyConsumption(Device device, unsigned long long* millijoules) {
  const CardState state = look(device);
  return give(
      millijoules,
      (state.powered / 1000 * kIdleWatts + state.busy / 1000 * (kBusyWatts - kIdleWatts)) / 1000);
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count, ProcessInfo* out) {
  return list_processes(device, false, count, out);
}
Status nvmlDeviceGetMPSComputeRunningProcesses_v3(Device device, unsigned* count,
                                                  ProcessInfo* out) {
  return list_processes(device, true, count, out);
}
Status nvmlDeviceGetGraphicsRunningProcesses_v3(Device, unsigned* count, ProcessInfo*) {
  return give(count, 0);
}

// Only the last sample is kept.
Status nvmlDeviceGetProcessUtilization(Device device, ProcessSample* out, unsigned* count,
                                       unsigned long long after_us) {
  const CardState state = look(device);
  if (state.mig) return kNotSupported;
  const auto now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  const auto at = static_cast<unsigned long long>(now - (state.clock - state.sampled_at) / 1000);
  std::vector<ProcessSample> all;
  for (unsigned seat = 0; seat < state.count && at > after_us; ++seat) {
    const auto pid = static_cast<unsigned>(std::max(unit(device).shared->process_in(seat), 0));
    if (state.clients[seat].percent_busy > 0)
      all.push_back({pid, at, state.clients[seat].percent_busy});
  }
  return all.empty() ? kNotFound : give_list(all, count, out);
}

Status nvmlDeviceSetMemoryLimits_v1(Device device, NewMemoryLimits* limits) {
  const uint64_t cgroup = cgroup_at(limits->cgroup);
  if (const Status status = check_limits(device, cgroup); status != kSuccess) return status;
  const bool kept = limits->hard != kNoMemoryLimit && !has_fault("no-limit", device);
  return unit(device).shared->update(SharedCard::Dead::ignore, [&](CardState& state) {
    // A real limit goes with its cgroup. Here the oldest that reserves nothing makes way.
    CgroupLimit* limit = state.limit_of(cgroup);
    if (limit == nullptr)
      limit = std::ranges::min_element(state.limits, {}, [](const CgroupLimit& each) {
        return std::pair(each.soft > 0, each.cgroup);
      });
    return give(limit, kept ? CgroupLimit{cgroup, limits->soft, limits->hard} : CgroupLimit());
  });
}

Status nvmlDeviceGetMemoryLimits_v1(Device device, MemoryLimits* out) {
  const uint64_t cgroup = cgroup_at(out->cgroup);
  if (const Status status = check_limits(device, cgroup); status != kSuccess) return status;
  CardState state = look(device);
  const CgroupLimit* limit = state.limit_of(cgroup);
  return give(out, MemoryLimits{out->cgroup, limit == nullptr ? 0 : limit->soft,
                                limit == nullptr ? kNoMemoryLimit : limit->hard,
                                state.bytes_of_cgroup(cgroup)});
}
