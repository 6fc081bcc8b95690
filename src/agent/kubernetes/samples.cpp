#include "agent/kubernetes/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sublet::agent::kubernetes {
namespace {

class Sampler {
 public:
  explicit Sampler(const Library& library) : library(library) {}

  Result<NodeSample> take() {
    unsigned count = 0;
    TRY(library.check(NVML(nvmlDeviceGetCount_v2, &count), "count the GPUs"));
    NodeSample node{.simulated = library.has("subletSimulatedDriver")};
    const auto spent = std::exchange(earlier_, std::exchange(later_, {}));
    for (const auto& [name, sample] : spent) NVML(nvmlGpmSampleFree, sample);
    for (unsigned index = 0; index < count; ++index) {
      auto card = sample_card(index);
      if (card) {
        node.cards.push_back(*std::move(card));
      } else {
        node.silent_cards.push_back(fmt::format("GPU {}: {}", index, card.error().detail));
      }
    }
    return node;
  }

 private:
  Engines engines_of(const std::string& name, nvml::Device card, std::optional<unsigned> instance) {
    nvml::Device sample = nullptr;
    if (NVML(nvmlGpmSampleAlloc, &sample) != nvml::kSuccess) return {};
    const nvml::Status taken = instance ? NVML(nvmlGpmMigSampleGet, card, *instance, sample)
                                        : NVML(nvmlGpmSampleGet, card, sample);
    if (taken != nvml::kSuccess || !later_.emplace(name, sample).second) {
      NVML(nvmlGpmSampleFree, sample);
      return {};
    }
    if (!earlier_.contains(name)) return {};
    nvml::GpmMetrics asked{nvml::kGpmVersion,
                           2,
                           earlier_.at(name),
                           sample,
                           {{nvml::kSmActivity}, {nvml::kMemoryBandwidth}}};
    if (NVML(nvmlGpmMetricsGet, &asked) != nvml::kSuccess) return {};
    const auto millionths = [](const nvml::GpmMetric& metric) -> std::optional<int64_t> {
      if (metric.status != nvml::kSuccess || !(metric.percent >= 0)) return std::nullopt;
      return std::llround(std::min(metric.percent, 100.0) * 10'000);
    };
    return {millionths(asked.metrics[0]), millionths(asked.metrics[1])};
  }

  // Returns what they come to together. A card's own handle answers only the privileged under MIG.
  Activity add_instances(nvml::Device device, CardSample& card) {
    Activity all;
    for (unsigned index = 0; index < Eighths::kPerGpu; ++index) {
      nvml::Device part = nullptr;
      unsigned id = 0;
      if (NVML(nvmlDeviceGetMigDeviceHandleByIndex, device, index, &part) != nvml::kSuccess ||
          NVML(nvmlDeviceGetGpuInstanceId, part, &id) != nvml::kSuccess)
        continue;
      auto activity = read_activity(library, part);
      if (!activity) continue;
      auto instance = std::ranges::find(card.instances, static_cast<int>(id), &InstanceSample::id);
      if (instance == card.instances.end()) {
        instance =
            card.instances.insert(instance, {static_cast<int>(id),
                                             {},
                                             activity->total_bytes - activity->reserved_bytes,
                                             engines_of(activity->uuid, device, id)});
        all.total_bytes += activity->total_bytes;
        all.reserved_bytes += activity->reserved_bytes;
        all.used_bytes += activity->used_bytes;
      }
      instance->uuids.push_back(activity->uuid);
      for (GpuProcess& process : activity->processes) {
        process.instance = instance->id;
        if (std::ranges::count(all.processes, process.pid, &GpuProcess::pid) == 0)
          all.processes.push_back(std::move(process));
      }
    }
    return all;
  }

  Result<CardSample> sample_card(unsigned index) {
    nvml::Device device = nullptr;
    std::array<char, nvml::kTextSize> uuid{}, model{};
    unsigned minor = 0, is_mig = 0, pending = 0;
    TRY(library.check(NVML(nvmlDeviceGetHandleByIndex_v2, index, &device), "reach it"));
    TRY(library.check(NVML(nvmlDeviceGetUUID, device, uuid.data(), nvml::kTextSize),
                      "read its UUID"));
    TRY(library.check(NVML(nvmlDeviceGetName, device, model.data(), nvml::kTextSize),
                      "read its name"));
    TRY(library.check(NVML(nvmlDeviceGetMinorNumber, device, &minor), "find its device file"));
    CardSample card{
        .index = static_cast<int>(index), .minor = static_cast<int>(minor), .model = model.data()};
    Result<Activity> activity = read_activity(library, device);
    if (NVML(nvmlDeviceGetMigMode, device, &is_mig, &pending) == nvml::kSuccess && is_mig != 0) {
      Activity instances = add_instances(device, card);
      if (!activity && !card.instances.empty()) activity = std::move(instances);
    } else {
      card.engines = engines_of(uuid.data(), device, std::nullopt);
    }
    card.activity = TRY(std::move(activity));
    card.activity.uuid = uuid.data();
    return card;
  }

  const Library& library;
  std::map<std::string, nvml::Device> earlier_, later_;
};

}  // namespace

Result<> print_samples(const host::Path& driver_root) {
  const Library library = TRY(Library::open(driver_root));
  Sampler sampler(library);
  return answer_each_request([&]() -> Result<std::string> {
    return json::print(TRY(sampler.take()), json::Writing::skip_null);
  });
}

}  // namespace sublet::agent::kubernetes
