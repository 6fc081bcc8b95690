// MIG in the simulated NVML. A profile's id here is its place in kMigProfiles, from 1.
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include "../mig.hpp"
#include "handles.hpp"

using namespace sim;

namespace {

Device instance_at(Device device, unsigned slot) {
  return reinterpret_cast<Device>(
      unit_at(&card(device) - loaded_driver().cards.data(), static_cast<int>(slot)));
}

bool is_profile(unsigned id) { return id >= 1 && id <= kMigProfiles.size(); }

template <class Change>
Status change_engine(Device instance, Change change) {
  return unit(instance).shared->update(SharedCard::Dead::clear_away, [&](CardState& state) {
    Engine& engine = state.engines[unit(instance).slot];
    return engine.profile == 0 ? kInvalidArgument : change(state, engine);
  });
}

// With the numbers of /dev/null, like the other devices.
void make_capabilities(const Unit& instance) {
  const unsigned first = capability_minor(instance.card->minor, instance.slot);
  for (const unsigned minor : {first, first + 1}) {
    const std::string path = capability_device(loaded_driver().root, minor);
    if (mknod(path.c_str(), S_IFCHR, makedev(1, 3)) == 0) chmod(path.c_str(), 0444);
  }
}

}  // namespace

Status nvmlDeviceGetMigMode(Device device, unsigned* current, unsigned* pending) {
  return give(current, look(device).mig) | give(pending, *current);
}

Status nvmlDeviceGetGpuInstanceProfileInfo(Device device, unsigned number,
                                           GpuInstanceProfile* out) {
  if (!look(device).mig || number >= kMigProfiles.size()) return kNotSupported;
  const MigProfile& profile = kMigProfiles[number];
  return give(out, GpuInstanceProfile{.id = number + 1,
                                      .slices = profile.compute_slices,
                                      .multiprocessors = profile.multiprocessors,
                                      .memory_mib = mib_of(card(device), profile)});
}

Status nvmlDeviceGetGpuInstancePossiblePlacements_v2(Device, unsigned id, Placement* out,
                                                     unsigned* count) {
  if (!is_profile(id)) return kInvalidArgument;
  std::vector<Placement> all;
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if ((mig_profile(id).starts >> slot & 1) != 0) all.push_back({slot, mig_profile(id).slots});
  }
  return out == nullptr ? give(count, all.size()) : give_list(all, count, out);
}

Status nvmlDeviceCreateGpuInstanceWithPlacement(Device device, unsigned id,
                                                const Placement* placement, Device* out) {
  const auto [start, size] = *placement;
  if (!is_profile(id) || start >= kSlots || (mig_profile(id).starts >> start & 1) == 0 ||
      size != mig_profile(id).slots)
    return kInvalidArgument;
  *out = instance_at(device, start);
  return unit(device).shared->update(SharedCard::Dead::ignore, [&](CardState& state) {
    if (!state.mig) return kNotSupported;
    for (unsigned slot = 0; slot < start + size; ++slot) {
      const unsigned there = state.engines[slot].profile;
      if (there != 0 && slot + mig_profile(there).slots > start) return kInsufficientResources;
    }
    return give(&state.engines[start], Engine{.profile = static_cast<uint8_t>(id)});
  });
}

Status nvmlDeviceGetGpuInstances(Device device, unsigned id, Device* out, unsigned* count) {
  const CardState state = look(device);
  *count = 0;
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (state.engines[slot].profile == id) out[(*count)++] = instance_at(device, slot);
  }
  return kSuccess;
}

Status nvmlGpuInstanceGetInfo(Device instance, GpuInstanceInfo* out) {
  const auto slot = static_cast<unsigned>(unit(instance).slot);
  return change_engine(instance, [&](CardState&, Engine& engine) {
    return give(out,
                GpuInstanceInfo{
                    nullptr, slot + 1, engine.profile, {slot, mig_profile(engine.profile).slots}});
  });
}

Status nvmlGpuInstanceDestroy(Device instance) {
  return change_engine(instance, [](CardState&, Engine& engine) {
    return engine.has_compute_instance ? kInUse : give(&engine, Engine());
  });
}

// Only the compute instance that fills its GPU instance is simulated.
Status nvmlGpuInstanceGetComputeInstanceProfileInfo(Device instance, unsigned number, unsigned,
                                                    ComputeInstanceProfile* out) {
  return change_engine(instance, [&](CardState&, Engine& engine) {
    const MigProfile& profile = mig_profile(engine.profile);
    return number == profile.nvml_number
               ? give(out, ComputeInstanceProfile{.id = number, .slices = profile.compute_slices})
               : kNotSupported;
  });
}

Status nvmlGpuInstanceCreateComputeInstance(Device instance, unsigned, Device* out) {
  make_capabilities(unit(instance));
  *out = instance;
  return change_engine(instance, [](CardState&, Engine& engine) {
    return std::exchange(engine.has_compute_instance, true) ? kInsufficientResources : kSuccess;
  });
}

Status nvmlGpuInstanceGetComputeInstances(Device instance, unsigned, Device* out, unsigned* count) {
  *out = instance;
  return change_engine(instance, [&](CardState&, Engine& engine) {
    return give(count, engine.has_compute_instance);
  });
}

Status nvmlComputeInstanceDestroy(Device instance) {
  return change_engine(instance, [&](CardState& state, Engine& engine) {
    return state.bytes_of_engine(unit(instance).slot) > 0
               ? kInUse
               : give(&engine.has_compute_instance, false);
  });
}

Status nvmlDeviceGetMigDeviceHandleByIndex(Device device, unsigned index, Device* out) {
  if (index >= kSlots - 1) return kInvalidArgument;
  return look(device).engines[index].has_compute_instance ? give(out, instance_at(device, index))
                                                          : kNotFound;
}

Status nvmlDeviceGetGpuInstanceId(Device device, unsigned* out) {
  return unit(device).slot < 0 ? kNotSupported : give(out, unit(device).slot + 1);
}
Status nvmlDeviceGetComputeInstanceId(Device device, unsigned* out) {
  return unit(device).slot < 0 ? kNotSupported : give(out, 0);
}
