#include "agent/gpus/activity.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/text.hpp"
#include "host/cgroups.hpp"
#include "planning/attribution.hpp"

namespace sublet::agent {
namespace {

using namespace nvml;
using Processes = std::map<unsigned, GpuProcess>;

constexpr unsigned kMostEntries = 4096;

Result<std::vector<ProcessInfo>> list(const Library& library, const char* function, Device device) {
  // With room to spare, which early R535 drivers need.
  std::vector<ProcessInfo> found(size_t{2} * kMostEntries);
  unsigned count = kMostEntries;
  const Status status = library.call<signature::nvmlDeviceGetComputeRunningProcesses_v3>(
      function, device, &count, found.data());
  if (status != kNotSupported && status != kFunctionNotFound)
    TRY(library.check(status, "list its processes"));
  found.resize(status == kSuccess ? std::min(count, kMostEntries) : 0);
  return found;
}

// What follows the name, which may hold anything.
std::vector<std::string_view> fields_of(std::string_view stat) {
  return text::words(stat.substr(stat.rfind(')') + 1));
}

// Stopped by a signal or a debugger, on its way out, or gone.
bool is_halted(std::string_view stat) {
  constexpr int64_t kExiting = 4;
  const auto fields = fields_of(stat);
  return fields.size() < 7 || fields[0] == "T" || fields[0] == "t" ||
         (text::to_integer(fields[6]).value_or(0) & kExiting) != 0;
}

int64_t ticks_since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  const int64_t per_second = sysconf(_SC_CLK_TCK);
  return (now.tv_sec * per_second) + (now.tv_nsec * per_second / 1'000'000'000);
}

// The cgroup is read first, so that a process which takes the id in between shows by its birth.
void look_up(GpuProcess& process, int64_t listed_at) {
  const host::Path folder = fmt::format("/proc/{}", process.pid);
  process.cgroup = host::cgroup_of(process.pid);
  const std::string stat = host::read_value(folder / "stat");
  const auto fields = fields_of(stat);
  process.born = fields.size() > 19 ? text::to_integer(fields[19]).value_or(0) : 0;
  process.is_mps_server = stat.contains("(nvidia-cuda-mps)");
  process.is_halted =
      is_halted(stat) &&
      std::ranges::all_of(host::list_folder(folder / "task"), [](const auto& thread) {
        return is_halted(host::read_value(thread / "stat"));
      });
  if (fields.empty() || process.born > listed_at) {
    process.cgroup.clear();
    process.born = 0;
    process.is_halted = true;
  }
}

// The mean of each process's samples, scaled down if they come to more than the card's own figure.
void add_utilisation(const Library& library, Device device, Activity& activity) {
  const auto after = (SystemClock().now() - 1s).time_since_epoch() / 1us;
  std::vector<ProcessSample> samples(kMostEntries);
  unsigned count = kMostEntries;
  if (NVML(nvmlDeviceGetProcessUtilization, device, samples.data(), &count, after) != kSuccess)
    return;
  samples.resize(std::min(count, kMostEntries));
  std::erase_if(
      samples, [](const ProcessSample& sample) { return sample.pid == 0 || sample.percent > 100; });
  std::ranges::sort(samples, {}, &ProcessSample::pid);
  std::vector<int64_t> percents;
  int64_t whole = 0;
  for (const GpuProcess& process : activity.processes) {
    int64_t sum = 0, taken = 0;
    for (const ProcessSample& sample : std::ranges::equal_range(
             samples, static_cast<unsigned>(process.pid), {}, &ProcessSample::pid)) {
      sum += sample.percent;
      ++taken;
      activity.sampled_at_us =
          std::max(activity.sampled_at_us.value_or(0), static_cast<int64_t>(sample.at_us));
    }
    whole += percents.emplace_back(sum / std::max<int64_t>(taken, 1));
  }
  if (whole > activity.percent.value_or(100))
    percents = planning::apportion(activity.percent.value_or(100), percents);
  for (size_t i = 0; i < percents.size(); ++i)
    activity.processes[i].percent = static_cast<int>(percents[i]);
}

Result<> add_processes(const Library& library, Device device, Activity& activity) {
  Processes found;
  for (const std::string_view kind : {"Compute", "Graphics", "MPSCompute"}) {
    const std::string function = fmt::format("nvmlDeviceGet{}RunningProcesses_v3", kind);
    for (const ProcessInfo& info : TRY(list(library, function.c_str(), device))) {
      GpuProcess& process = found[info.pid];
      // A size beyond the card's means that the driver does not know it.
      if (std::cmp_less_equal(info.used_memory, activity.total_bytes))
        process.bytes = std::max(process.bytes, static_cast<int64_t>(info.used_memory));
      process.uses_cuda |= kind != "Graphics";
      process.under_mps |= kind == "MPSCompute";
      if (info.gpu_instance != ~0U) process.instance = static_cast<int>(info.gpu_instance);
    }
  }
  const int64_t listed_at = ticks_since_boot();
  for (auto& [pid, process] : found) {
    process.pid = static_cast<int>(pid);
    look_up(process, listed_at);
    activity.processes.push_back(std::move(process));
  }
  return {};
}

}  // namespace

Result<Activity> read_activity(const Library& library, Device device) {
  std::array<char, kTextSize> uuid{};
  TRY(library.check(NVML(nvmlDeviceGetUUID, device, uuid.data(), kTextSize), "read its UUID"));
  Memory memory{.version = kMemoryVersion};
  TRY(library.check(NVML(nvmlDeviceGetMemoryInfo_v2, device, &memory), "read its memory"));
  // Drivers differ on whether `used` includes `reserved`, but not on `free`.
  Activity activity{uuid.data(), static_cast<int64_t>(memory.total),
                    static_cast<int64_t>(memory.reserved),
                    static_cast<int64_t>(memory.total - memory.reserved - memory.free)};
  if (Utilisation use{}; NVML(nvmlDeviceGetUtilizationRates, device, &use) == kSuccess) {
    activity.percent = static_cast<int>(use.gpu);
    activity.memory_percent = static_cast<int>(use.memory);
  }
  if (unsigned long long energy = 0;
      NVML(nvmlDeviceGetTotalEnergyConsumption, device, &energy) == kSuccess && energy < 1ULL << 52)
    activity.energy_mj = static_cast<int64_t>(energy);
  TRY(add_processes(library, device, activity));
  if (!activity.processes.empty()) add_utilisation(library, device, activity);
  return activity;
}

Result<> print_activity(const host::Path& driver_root) {
  const Library library = TRY(Library::open(driver_root));
  return answer_each_request([&]() -> Result<std::string> {
    unsigned count = 0;
    TRY(library.check(NVML(nvmlDeviceGetCount_v2, &count), "count the GPUs"));
    std::vector<Activity> cards;
    for (unsigned index = 0; index < count; ++index) {
      Device device = nullptr;
      if (NVML(nvmlDeviceGetHandleByIndex_v2, index, &device) != kSuccess) continue;
      if (auto activity = read_activity(library, device)) cards.push_back(*std::move(activity));
    }
    return json::print(cards);
  });
}

}  // namespace sublet::agent
