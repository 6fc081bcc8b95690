#include "agent/gpus/cdi.hpp"

#include <algorithm>

#include "protocol/pod_contract.hpp"
#include "protocol/share_contract.hpp"

namespace sublet::agent::cdi {
namespace {

using host::Path;

void add_file(Edits& edits, const Path& on_host, const Path& in_pod) {
  const Path real = host::resolve(on_host);
  if (!real.empty()) edits.mounts.push_back({real, in_pod, {"ro", "nosuid", "nodev", "bind"}});
}

// The driver's libraries are those whose real file carries its version.
void add_libraries(Edits& edits, const Survey& survey) {
  const Path nvml = survey.library;
  std::map<std::string, Path> found;
  for (const Path& folder : {nvml.parent_path(), host::resolve(nvml).parent_path()}) {
    for (const Path& entry : host::list_folder(folder)) {
      const std::string name = entry.filename();
      if (!name.starts_with("libcuda") && !name.starts_with("libnv") && !name.contains("_nvidia"))
        continue;
      if (host::resolve(entry).native().ends_with(".so." + survey.driver_version))
        found.emplace(name, entry);
    }
  }
  // Compilers that run inside a pod, such as Triton's, link against this name.
  if (found.contains("libcuda.so.1")) found.emplace("libcuda.so", found.at("libcuda.so.1"));
  for (const auto& [name, file] : found)
    add_file(edits, file, Path(protocol::pod::kDriverLibraries) / name);
}

}  // namespace

void add_device(Edits& edits, const Path& root, const std::string& name) {
  const Path device = root / "dev" / name;
  std::error_code error;
  if (std::filesystem::is_character_file(device, error)) edits.deviceNodes.push_back({device});
  // In a user namespace a device can appear only at its path on the host, so a driver beneath
  // another root needs a mount at the usual path as well.
  if (root != "/" && host::exists(device))
    edits.mounts.push_back({device, "/dev/" + name, {"bind"}});
}

Spec describe(std::string kind, const Path& driver_root, const Survey& survey) {
  Spec spec{.kind = std::move(kind)};
  for (const Card& card : survey.cards) {
    spec.devices.push_back({.name = card.facts.uuid});
    add_device(spec.devices.back().containerEdits, driver_root,
               fmt::format("{}{}", survey.device_prefix(), card.minor));
  }
  Edits& shared = spec.containerEdits;
  // ROCm's libraries come with the image, and work with the kernel's driver alone.
  if (survey.rocm_version) {
    add_device(shared, driver_root, "kfd");
    return spec;
  }
  for (const char* name : {"nvidiactl", "nvidia-uvm", "nvidia-uvm-tools"})
    add_device(shared, driver_root, name);
  add_libraries(shared, survey);
  for (const Path program : {"nvidia-smi", "nvidia-cuda-mps-control", "nvidia-cuda-mps-server"}) {
    add_file(shared, driver_root / "usr/bin" / program, "/usr/bin" / program);
  }
  const Path firmware = Path("lib/firmware/nvidia") / survey.driver_version;
  for (const Path& file : host::list_folder(driver_root / firmware)) {
    if (file.filename().native().starts_with("gsp"))
      add_file(shared, file, "/" / firmware / file.filename());
  }
  return spec;
}

void insert_shim(Edits& edits, const Path& shims) {
  namespace contract = protocol::share;
  const Path libraries = protocol::pod::kDriverLibraries;
  std::vector<Mount> hidden;
  for (Mount& mount : edits.mounts) {
    const std::string name = Path(mount.containerPath).filename();
    for (const auto [shim, real] : {std::pair{contract::kCudaShim, contract::kRealCuda},
                                    {contract::kNvmlShim, contract::kRealNvml}}) {
      if (!name.starts_with(Path(shim).stem().native())) continue;
      if (name == shim) hidden.push_back({mount.hostPath, libraries / real, mount.options});
      mount.hostPath = shims / shim;
    }
  }
  edits.mounts.insert(edits.mounts.end(), hidden.begin(), hidden.end());
}

host::Arguments flags_by_name(const Spec& spec, std::span<const std::string> gpus) {
  host::Arguments flags;
  for (const std::string& gpu : gpus)
    flags.push_back(fmt::format("--device={}={}", spec.kind, gpu));
  return flags;
}

host::Arguments flags_in_full(const Spec& spec, std::span<const std::string> gpus) {
  host::Arguments flags;
  const auto add = [&](const Edits& edits) {
    for (const DeviceNode& node : edits.deviceNodes) flags.push_back("--device=" + node.path);
    for (const Mount& mount : edits.mounts) {
      flags.push_back(fmt::format("--volume={}:{}:{}", mount.hostPath, mount.containerPath,
                                  mount.options.front() == "ro" ? "ro,nosuid,nodev" : "dev"));
    }
  };
  add(spec.containerEdits);
  for (const Device& device : spec.devices) {
    if (std::ranges::count(gpus, device.name) > 0) add(device.containerEdits);
  }
  return flags;
}

}  // namespace sublet::agent::cdi
