#include "agent/pods/podman.hpp"

#include <csignal>
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

using host::Path;

// File locks, because the default ones in shared memory are common to every Podman on the host.
constexpr std::string_view kConfiguration = R"([containers]
default_capabilities = ["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL",
  "NET_BIND_SERVICE", "NET_RAW", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"]
default_sysctls = []
[engine]
lock_type = "file"
[network]
network_config_dir = "{}/networks"
)";

// An entry of the store's own list of containers.
struct StoredContainer {
  std::string id;
  std::string layer;
};
SUBLET_RECORD(StoredContainer, id, layer)

bool remove_cgroup(const Path& group) {
  std::error_code error;
  for (const Path& child : host::list_folder(group)) {
    if (std::filesystem::is_directory(child, error)) remove_cgroup(child);
  }
  return rmdir(group.c_str()) == 0 || !host::exists(group);
}

}  // namespace

Result<Version> podman_version() {
  const std::string said = TRY(host::run({"podman", "--version"}));
  const auto words = text::words(said);
  return Version::parse(words.empty() ? "" : words.back());
}

Version kernel_version() {
  return Version::parse(host::read_value("/proc/sys/kernel/osrelease")).value_or(Version());
}

Result<Podman> Podman::open(const Layout& layout, const Settings& settings) {
  Podman podman(layout);
  const Version version = TRY(podman_version());
  podman.reads_cdi_ = settings.gpus.cdi.value_or(version >= kFirstPodmanWithCdi);
  const std::string run = layout.run();
  // An empty hooks folder keeps out NVIDIA's hook, which would obey NVIDIA_VISIBLE_DEVICES.
  TRY(host::make_folder(run + "/hooks"));
  TRY(host::write_file(run + "/containers.conf", fmt::format(fmt::runtime(kConfiguration), run),
                       {.durable = false}));
  // Under cgroupfs, a reload of systemd cannot take a running pod's devices away.
  podman.prefix_ = {"podman",
                    "--root=" + (layout.data() / "containers").native(),
                    "--runroot=" + run + "/containers",
                    "--tmpdir=" + run + "/libpod",
                    "--hooks-dir=" + run + "/hooks",
                    "--storage-driver=overlay",
                    "--cgroup-manager=cgroupfs",
                    "--events-backend=none",
                    host::find_program("runc") ? "--runtime=runc" : "--runtime=crun"};
  // Layers that were once made this way need the option from then on.
  const Path used_metacopy = layout.data() / "metacopy";
  if (!maps_image_owners(version, kernel_version())) TRY(host::write_file(used_metacopy, ""));
  if (host::exists(used_metacopy))
    podman.prefix_.emplace_back("--storage-opt=overlay.mountopt=nodev,metacopy=on");
  podman.await_earlier_commands();
  return podman;
}

host::Command Podman::command(const host::Arguments& arguments) const {
  // Long, because any command may queue behind the unpacking of a large layer.
  host::Command command{
      .arguments = prefix_,
      .environment = {"CONTAINERS_CONF=" + (layout_.run() / "containers.conf").native(),
                      "HOME=" + (layout_.run() / "private").native()},
      // A container's monitor writes a file here when the pod runs out of memory.
      .folder = layout_.run() / "private",
      .timeout = 14min};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

// Asking Podman slows each launch, so it is asked only if its store is not as we know it.
Result<Path> Podman::upper_folder_of(const std::string& container_id) const {
  const Path store = layout_.data() / "containers";
  const auto listed = json::parse<std::vector<StoredContainer>>(
      host::read_file(store / "overlay-containers/containers.json").value_or(""),
      json::Reading::foreign);
  for (const StoredContainer& container : listed.value_or(std::vector<StoredContainer>())) {
    Path folder = store / "overlay" / container.layer / "diff";
    if (container.id == container_id && host::exists(folder)) return folder;
  }
  return Path(text::trim(
      TRY(run({"container", "inspect", "--format={{.GraphDriver.Data.UpperDir}}", container_id}))));
}

void Podman::await_earlier_commands() const {
  const std::string mark = layout_.run() / "containers";
  for (const Path& entry : host::list_folder("/proc")) {
    const auto pid = text::to_integer(entry.filename().native());
    const auto process = pid ? host::Process::find(static_cast<pid_t>(*pid)) : std::nullopt;
    // A tenant can name a process anything, but not run it in our mount namespace.
    std::error_code error;
    if (process && host::read_value(entry / "comm") == "podman" &&
        std::filesystem::equivalent(entry / "ns/mnt", "/proc/self/ns/mnt", error) &&
        host::read_value(entry / "cmdline").contains(mark) && !process->ends_within(1min)) {
      process->signal(SIGKILL);
    }
  }
}

Result<> Podman::remove_cgroups() const {
  std::vector<Path> hierarchies = host::list_folder("/sys/fs/cgroup");
  hierarchies.emplace_back("/sys/fs/cgroup");
  // Each container's monitor stays in the group until its own clean-up command has run.
  const Duration deadline = monotonic_now() + 10s;
  for (const Path& hierarchy : hierarchies) {
    while (!remove_cgroup(hierarchy / layout_.name())) {
      if (monotonic_now() > deadline)
        return internal("the cgroup {} is still in use", layout_.name());
      std::this_thread::sleep_for(20ms);
    }
  }
  return {};
}

}  // namespace sublet::agent
