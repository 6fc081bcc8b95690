#include "agent/gpus/changes.hpp"

#include "host/cgroups.hpp"

namespace sublet::agent {

SUBLET_ENUM(ChangeKind, limit_memory, create_instance, remove_instance)

struct Change {
  ChangeKind kind{};
  std::string gpu;
  std::string cgroup_folder;
  int64_t soft = 0;
  int64_t hard = 0;
  int64_t eighths = 0;
  int first_eighth = 0;
};
SUBLET_RECORD(Change, kind, gpu, cgroup_folder, soft, hard, eighths, first_eighth)

namespace {

Result<> set_limits(const Library& library, nvml::Device device, const Change& change) {
  nvml::NewMemoryLimits wanted{change.cgroup_folder.c_str(), static_cast<uint64_t>(change.soft),
                               static_cast<uint64_t>(change.hard)};
  TRY(library.check(NVML(nvmlDeviceSetMemoryLimits_v1, device, &wanted),
                    "limit a cgroup's memory"));
  nvml::MemoryLimits set{wanted.cgroup};
  TRY(library.check(NVML(nvmlDeviceGetMemoryLimits_v1, device, &set),
                    "read a cgroup's memory limit"));
  if (set.hard == wanted.hard) return {};
  return internal("the driver was given a memory limit of {} bytes, and has {}", wanted.hard,
                  set.hard);
}

}  // namespace

Result<std::string> CardChanges::ask(Change change) const {
  change.gpu = gpu_;
  host::Command command = driver_command("gpu-change", driver_root_);
  command.input = json::print(change);
  return ask_driver(command, timeout_);
}

Result<> CardChanges::limit_memory(std::string_view cgroup, int64_t soft, int64_t hard) const {
  TRY(ask({.kind = ChangeKind::limit_memory,
           .cgroup_folder = host::cgroup_folder(cgroup, "memory"),
           .soft = soft,
           .hard = hard}));
  return {};
}

Result<mig::Instance> CardChanges::create_instance(int64_t eighths, int first_eighth) const {
  return json::parse<mig::Instance>(TRY(ask(
      {.kind = ChangeKind::create_instance, .eighths = eighths, .first_eighth = first_eighth})));
}

Result<> CardChanges::remove_instance(int first_eighth) const {
  TRY(ask({.kind = ChangeKind::remove_instance, .first_eighth = first_eighth}));
  return {};
}

Result<std::string> make_change_here(const host::Path& driver_root, std::string_view request) {
  const auto change = TRY(json::parse<Change>(request));
  const Library library = TRY(Library::open(driver_root));
  nvml::Device device = nullptr;
  TRY(library.check(NVML(nvmlDeviceGetHandleByUUID, change.gpu.c_str(), &device), "reach the GPU"));
  if (change.kind == ChangeKind::create_instance)
    return json::print(TRY(mig::create(library, device, change.eighths, change.first_eighth)));
  TRY(change.kind == ChangeKind::limit_memory ? set_limits(library, device, change)
                                              : mig::remove(library, device, change.first_eighth));
  return "{}";
}

}  // namespace sublet::agent
