#include "agent/pods/container.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/text.hpp"
#include "host/mounts.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

using host::Arguments;
using host::Path;

// Among the pod's volatile files.
constexpr const char* kContainerId = "id";
constexpr const char* kInitPid = "pid";
constexpr const char* kMonitorPid = "monitor";

// A process id can be reused, so the container's id must stand in that file of /proc/PID too.
std::optional<host::Process> find_process(const Layout& layout, const LeaseId& lease,
                                          const char* pid_file, const char* proof) {
  const auto pid = text::to_integer(host::read_value(layout.volatile_files(lease) / pid_file));
  const std::string id = host::read_value(layout.volatile_files(lease) / kContainerId);
  if (!pid || id.empty()) return std::nullopt;
  auto process = host::Process::find(static_cast<pid_t>(*pid));
  const bool same = host::read_value(fmt::format("/proc/{}/{}", *pid, proof)).contains(id);
  return process && same && process->is_running() ? std::move(process) : std::nullopt;
}

std::string list_of(const std::set<int>& numbers) {
  std::string list;
  for (const int number : numbers) list += fmt::format("{}{}", list.empty() ? "" : ",", number);
  return list;
}

// As high as the agent's own hard limit, which it may not be allowed to raise.
std::string ulimit_flag(std::string_view name, int resource, rlim_t most = RLIM_INFINITY) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return fmt::format("--ulimit={0}={1}:{1}", name,
                     static_cast<int64_t>(std::min(limit.rlim_max, most)));
}

// Podman lowers its own limit of processes to this, and so may be refused a higher one for a pod.
rlim_t most_process_ids() {
  return text::to_integer(host::read_value("/proc/sys/kernel/pid_max")).value_or(32768);
}

}  // namespace

Arguments limit_flags(const PodSettings& settings, const Condition& node, const PodRecord& record,
                      const protocol::Resources& resources, std::span<const Path> disks) {
  std::set<int> cpus, numa_nodes;
  int64_t cpu_millis_of_cards = 0;
  for (const std::string& gpu : record.gpus) {
    const protocol::GpuFacts& facts = node.survey.find(gpu)->facts;
    cpus.insert(facts.cpus.begin(), facts.cpus.end());
    numa_nodes.insert(facts.numa_node);
    cpu_millis_of_cards += facts.cpu_millis;
  }
  const int64_t eighths = record.share
                              ? record.share->eighths
                              : std::max<int64_t>(Eighths::kPerGpu * std::ssize(record.gpus), 1);
  const auto part_of = [&](int64_t per_gpu) {
    return (per_gpu * eighths + Eighths::kPerGpu - 1) / Eighths::kPerGpu;
  };
  // With less than this a login takes seconds. The weight keeps pods in proportion when all are
  // busy.
  const int64_t cpu_millis =
      std::max(resources.cpu_millis, std::clamp<int64_t>(cpu_millis_of_cards, 10, 250));
  Arguments flags{
      "--cpu-period=100000",
      fmt::format("--cpu-quota={}", cpu_millis * 100),
      fmt::format("--cpu-shares={}", part_of(1024)),
      fmt::format("--memory={}", resources.memory_bytes),
      fmt::format("--memory-swap={}", resources.memory_bytes),
      fmt::format("--shm-size={}", resources.memory_bytes / 2),
      fmt::format("--pids-limit={}", std::max<int64_t>(part_of(settings.processes_per_gpu), 16)),
      ulimit_flag("memlock", RLIMIT_MEMLOCK),
      ulimit_flag("nofile", RLIMIT_NOFILE),
      ulimit_flag("nproc", RLIMIT_NPROC, most_process_ids())};
  if (!record.gpus.empty()) flags.push_back("--cpuset-cpus=" + list_of(cpus));
  if (!record.gpus.empty() && node.numa_local)
    flags.push_back("--cpuset-mems=" + list_of(numa_nodes));
  for (const Path& disk : disks) {
    for (const char* way : {"read", "write"}) {
      flags.push_back(fmt::format("--device-{}-bps={}:{}", way, disk.native(),
                                  part_of(settings.io_per_gpu.count)));
      flags.push_back(fmt::format("--device-{}-iops={}:{}", way, disk.native(),
                                  part_of(settings.iops_per_gpu)));
    }
  }
  return flags;
}

Result<> create_container(const Workshop& shop, const PodRecord& record,
                          const protocol::PodOrder& order, const Disk& disk,
                          const Arguments& flags) {
  const Layout& layout = shop.layout;
  const Path files = layout.volatile_files(record.lease);
  const std::string ids = fmt::format("0:{}:{}", record.first_uid, kIdsPerPod);
  Arguments arguments{
      "create", "--name=" + record.lease.text(), "--hostname=" + order.name, "--pull=never",
      "--uidmap=" + ids, "--gidmap=" + ids, "--cgroup-parent=/" + layout.name(),
      "--cgroupns=private", "--network=none", "--no-hosts", "--http-proxy=false",
      "--image-volume=ignore", "--no-healthcheck", "--systemd=false", "--stop-timeout=0",
      "--log-driver=k8s-file", "--log-opt=path=" + output_file(layout, record.lease).native(),
      "--log-opt=max-size=16mb", "--pidfile=" + (files / kInitPid).native(),
      "--conmon-pidfile=" + (files / kMonitorPid).native(),
      // The init takes on the image's user, folder and command itself.
      "--user=0:0", "--workdir=/", "--env=NVIDIA_VISIBLE_DEVICES=void",
      fmt::format("--entrypoint={}", record.vm ? protocol::pod::kVmInit : protocol::pod::kInit)};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  if (record.vm) arguments.emplace_back("--rootfs");
  arguments.push_back(record.vm ? disk.container_root().native() : record.image->Id);
  const std::string id(text::trim(TRY(shop.podman.run(arguments))));
  TRY(host::write_file(files / kContainerId, id, {.durable = false}));
  return record.vm ? Result<>() : disk.back(TRY(shop.podman.upper_folder_of(id)));
}

Result<host::Process> start_container(const Workshop& shop, const LeaseId& lease) {
  TRY(shop.podman.run({"start", lease.text()}));
  auto init = find_container(shop.layout, lease);
  if (!init) return internal("the container ended as soon as it began");
  return *std::move(init);
}

std::optional<host::Process> find_container(const Layout& layout, const LeaseId& lease) {
  return find_process(layout, lease, kInitPid, "cgroup");
}

void halt_container(const Layout& layout, const LeaseId& lease, Duration grace) {
  const auto init = find_container(layout, lease);
  if (!init) return;
  if (grace > 0s) init->signal(SIGTERM);
  if (!init->ends_within(grace)) init->signal(SIGKILL);
  // So that open sessions hear their connections close before the link goes.
  init->ends_within(2s);
}

Result<> remove_container(const Layout& layout, const Podman& podman, const LeaseId& lease) {
  // When a container ends, its monitor clears up after it, and a removal must not overlap that.
  if (const auto monitor = find_process(layout, lease, kMonitorPid, "cmdline"))
    monitor->ends_within(30s);
  // Now and then Podman 4.3 leaves the pod's /dev/shm mounted, and then cannot remove it.
  if (const std::string id = host::read_value(layout.volatile_files(lease) / kContainerId);
      !id.empty()) {
    TRY(host::unmount_beneath(layout.data() / "containers/overlay-containers" / id));
  }
  TRY(podman.run({"rm", "--force", "--ignore", lease.text()}));
  TRY(host::unmount(layout.volatile_files(lease) / "devices"));
  return host::remove_tree(layout.volatile_files(lease));
}

Result<> check_devices(const host::Process& init, const Survey& survey,
                       std::span<const std::string> gpus) {
  std::set<int> leased, present;
  for (const std::string& gpu : gpus) leased.insert(survey.find(gpu)->minor);
  const Path prefix = fmt::format("/proc/{}/root/dev/{}", init.pid(), survey.device_prefix());
  const std::string stem = prefix.filename();
  for (const Path& device : host::list_folder(prefix.parent_path())) {
    const std::string name = device.filename();
    const auto minor =
        name.starts_with(stem) ? text::to_integer(name.substr(stem.size())) : std::nullopt;
    if (minor) present.insert(static_cast<int>(*minor));
  }
  if (present == leased) return {};
  return internal("the pod has the GPU devices [{}] and should have [{}]", list_of(present),
                  list_of(leased));
}

Path output_file(const Layout& layout, const LeaseId& lease) {
  return layout.kept(lease) / "output.log";
}

}  // namespace sublet::agent
