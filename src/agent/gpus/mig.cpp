#include "agent/gpus/mig.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace sublet::agent::mig {
namespace {

using namespace nvml;

constexpr unsigned kMost = 64;

struct Profile {
  GpuInstanceProfile facts;
  std::vector<Placement> placements;
};

class Partitions {
 public:
  Partitions(const Library& library, Device device) : library(library), device_(device) {
    for (unsigned number = 0; number < kGpuInstanceProfiles; ++number) {
      Profile profile{.placements = std::vector<Placement>(kMost)};
      unsigned count = kMost;
      if (NVML(nvmlDeviceGetGpuInstanceProfileInfo, device, number, &profile.facts) != kSuccess ||
          NVML(nvmlDeviceGetGpuInstancePossiblePlacements_v2, device, profile.facts.id,
               profile.placements.data(), &count) != kSuccess ||
          count == 0) {
        continue;
      }
      profile.placements.resize(count);
      slots_ = std::max(slots_, profile.placements[0].size);
      slices_ = std::max(slices_, profile.facts.slices);
      ids_.push_back(profile.facts.id);
      if (number < kPlainProfiles) plain_.push_back(std::move(profile));
    }
  }

  int eighths(unsigned slots) const { return static_cast<int>(slots * Eighths::kPerGpu / slots_); }

  const Profile* profile_of(int64_t size) const {
    const auto found = std::ranges::find(
        plain_, size, [&](const Profile& each) { return eighths(each.placements[0].size); });
    return found == plain_.end() ? nullptr : &*found;
  }

  protocol::MigProfile view_of(const Profile& profile) const {
    protocol::MigProfile view{eighths(profile.placements[0].size),
                              1000 * profile.facts.slices / slices_,
                              static_cast<int64_t>(profile.facts.memory_mib) * kMiB};
    for (const Placement& placement : profile.placements)
      view.starts.push_back(eighths(placement.start));
    return view;
  }

  // Those of every profile, whoever made them.
  std::vector<std::pair<Device, Instance>> instances() const {
    std::vector<std::pair<Device, Instance>> all;
    for (const unsigned id : ids_) {
      std::array<Device, kMost> handles{};
      unsigned count = 0;
      NVML(nvmlDeviceGetGpuInstances, device_, id, handles.data(), &count);
      for (Device handle : std::span(handles).first(count)) {
        GpuInstanceInfo info{};
        if (NVML(nvmlGpuInstanceGetInfo, handle, &info) == kSuccess)
          all.emplace_back(handle,
                           with_device({eighths(info.placement.start), static_cast<int>(info.id)}));
      }
    }
    return all;
  }

 private:
  Instance with_device(Instance instance) const {
    for (unsigned index = 0; index < Eighths::kPerGpu; ++index) {
      Device part = nullptr;
      unsigned id = 0;
      std::array<char, kTextSize> uuid{};
      if (NVML(nvmlDeviceGetMigDeviceHandleByIndex, device_, index, &part) != kSuccess ||
          NVML(nvmlDeviceGetGpuInstanceId, part, &id) != kSuccess ||
          std::cmp_not_equal(id, instance.id) ||
          NVML(nvmlDeviceGetComputeInstanceId, part, &id) != kSuccess ||
          NVML(nvmlDeviceGetUUID, part, uuid.data(), kTextSize) != kSuccess) {
        continue;
      }
      instance.uuid = uuid.data();
      instance.compute_id = static_cast<int>(id);
    }
    return instance;
  }

  const Library& library;
  Device device_;
  std::vector<Profile> plain_;
  std::vector<unsigned> ids_;
  unsigned slots_ = 1, slices_ = 1;
};

std::vector<ComputeInstanceProfile> compute_profiles(const Library& library, Device instance) {
  std::vector<ComputeInstanceProfile> all;
  for (unsigned number = 0; number < kComputeInstanceProfiles; ++number) {
    ComputeInstanceProfile profile{};
    if (NVML(nvmlGpuInstanceGetComputeInstanceProfileInfo, instance, number, 0U, &profile) ==
        kSuccess)
      all.push_back(profile);
  }
  return all;
}

}  // namespace

std::vector<protocol::MigProfile> profiles_of(const Library& library, Device device) {
  const Partitions card(library, device);
  std::vector<protocol::MigProfile> all;
  for (int64_t size = 1; size <= Eighths::kPerGpu; ++size) {
    if (const Profile* profile = card.profile_of(size)) all.push_back(card.view_of(*profile));
  }
  return all;
}

std::vector<Instance> instances_on(const Library& library, Device device) {
  std::vector<Instance> all;
  for (auto& [handle, instance] : Partitions(library, device).instances())
    all.push_back(std::move(instance));
  return all;
}

Result<> remove(const Library& library, Device device, int first_eighth) {
  for (const auto& [handle, instance] : Partitions(library, device).instances()) {
    if (instance.first_eighth != first_eighth) continue;
    for (const ComputeInstanceProfile& profile : compute_profiles(library, handle)) {
      std::array<Device, kMost> parts{};
      unsigned count = 0;
      NVML(nvmlGpuInstanceGetComputeInstances, handle, profile.id, parts.data(), &count);
      for (Device part : std::span(parts).first(count))
        TRY(library.check(NVML(nvmlComputeInstanceDestroy, part), "remove a compute instance"));
    }
    TRY(library.check(NVML(nvmlGpuInstanceDestroy, handle), "remove a MIG instance"));
  }
  return {};
}

Result<Instance> create(const Library& library, Device device, int64_t eighths, int first_eighth) {
  const Partitions card(library, device);
  const Profile* profile = card.profile_of(eighths);
  if (profile == nullptr) return internal("the GPU has no MIG instance of {} eighths", eighths);
  const auto placement =
      std::ranges::find(profile->placements, first_eighth,
                        [&](const Placement& each) { return card.eighths(each.start); });
  if (placement == profile->placements.end())
    return internal("a MIG instance of {} eighths cannot begin at eighth {}", eighths,
                    first_eighth);
  TRY(remove(library, device, first_eighth));
  Device handle = nullptr, part = nullptr;
  TRY(library.check(NVML(nvmlDeviceCreateGpuInstanceWithPlacement, device, profile->facts.id,
                         &*placement, &handle),
                    "make a MIG instance"));
  for (const ComputeInstanceProfile& compute : compute_profiles(library, handle)) {
    if (compute.slices != profile->facts.slices) continue;
    TRY(library.check(NVML(nvmlGpuInstanceCreateComputeInstance, handle, compute.id, &part),
                      "make a compute instance"));
    break;
  }
  for (const Instance& instance : instances_on(library, device)) {
    if (instance.first_eighth == first_eighth && instance.uuid) return instance;
  }
  return internal("the driver does not list the MIG instance that it made");
}

Result<std::vector<std::string>> capabilities_of(const host::Path& driver_root, int card_minor,
                                                 const Instance& instance) {
  const std::string listing =
      TRY(host::read_file(driver_root / "proc/driver/nvidia-caps/mig-minors"));
  const auto words = text::words(listing);
  std::vector<std::string> devices;
  for (const std::string& part :
       {fmt::format("gi{}/access", instance.id),
        fmt::format("gi{}/ci{}/access", instance.id, *instance.compute_id)}) {
    const auto name = std::ranges::find(words, fmt::format("gpu{}/{}", card_minor, part));
    if (words.end() - name < 2) return internal("the driver lists no capability {}", part);
    devices.push_back(fmt::format("nvidia-caps/nvidia-cap{}", name[1]));
    if (!host::exists(driver_root / "dev" / devices.back()))
      TRY(host::run(
          {"nvidia-modprobe", "-f",
           fmt::format("/proc/driver/nvidia/capabilities/gpu{}/mig/{}", card_minor, part)}));
  }
  return devices;
}

}  // namespace sublet::agent::mig
