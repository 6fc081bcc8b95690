#include "agent/vms/vm.hpp"

#include <sys/stat.h>

#include <csignal>
#include <future>

#include "agent/health/validation.hpp"
#include "agent/networks/private_dns.hpp"
#include "agent/pods/container.hpp"
#include "agent/pods/pod_files.hpp"
#include "agent/vms/qemu.hpp"
#include "agent/vms/vm_links.hpp"
#include "base/wording.hpp"
#include "connectors/ssh.hpp"
#include "host/mounts.hpp"
#include "host/namespaces.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

using host::Path;
using protocol::Phase;
using protocol::PodOrder;

// For QEMU itself, beyond the guest's RAM.
constexpr int64_t kQemuBytes = 512 * kMiB;

uid_t qemu_user(const PodRecord& record) {
  return static_cast<uid_t>(record.first_uid + protocol::pod::kQemuUser);
}
Path base_of(const Workshop& shop, const PodRecord& record) {
  return shop.layout.kept(record.lease) / "base.raw";
}

// Only before the VM has ever run, since the agent must not write where the container has.
Result<> make_root(const Workshop& shop, const PodRecord& record, const PodOrder& order,
                   const Hypervisor& hypervisor) {
  std::error_code error;
  const auto needed =
      static_cast<int64_t>(std::filesystem::file_size(base_of(shop, record), error));
  if (needed > order.resources.disk_bytes)
    return fail(ErrorKind::invalid, "image_does_not_fit",
                "its image needs {} of disk, and it has {}", describe_size(needed),
                describe_size(order.resources.disk_bytes));
  const Path root = disk_of(shop.layout, record).container_root();
  const auto owner = static_cast<uid_t>(record.first_uid);
  for (const Path& old : host::list_folder(root)) TRY(host::remove_tree(old));
  for (const char* folder : {".", "etc", "vm", "var", "run"})
    TRY(host::make_folder(root / folder, 0755, owner));
  TRY(host::make_symlink("/run", root / "var/run"));
  for (const std::string folder : {"bin", "lib", "lib64"})
    TRY(host::make_symlink("usr/" + folder, root / folder));
  TRY(host::write_file(root.native() + kVmVariables,
                       TRY(host::read_file(hypervisor.firmware_variables)),
                       {.owner = qemu_user(record)}));
  const Path disk = root.native() + kVmDisk;
  TRY(host::run({"qemu-img", "create", "-f", "qcow2", "-u", "-F", "raw", "-b", kVmBase, disk,
                 std::to_string(order.resources.disk_bytes)}));
  if (chown(disk.c_str(), qemu_user(record), qemu_user(record)) != 0)
    return system_failure("hand over", disk.native());
  return {};
}

VmShape shape_for(const Workshop& shop, const PodRecord& record, const PodOrder& order,
                  const Condition& node) {
  VmShape shape{.name = record.lease.text(),
                .cpus = std::max<int64_t>(order.resources.cpu_millis / 1000, 1),
                .memory_bytes = order.resources.memory_bytes,
                .firmware = order.machine->spec.firmware,
                .volumes = order.volumes,
                .window_mib = window_for(record.vm->passthrough)};
  for (const std::string& gpu : record.gpus) {
    const int home = node.survey.find(gpu)->facts.numa_node;
    if (node.numa_local && std::ranges::count(shape.numa_nodes, home) == 0)
      shape.numa_nodes.push_back(home);
  }
  for (const auto& each : guest_interfaces(shop, record)) shape.macs.push_back(each.mac);
  for (const Path device : record.vm->passthrough.devices)
    shape.devices.push_back(device.filename());
  return shape;
}

Result<std::string> seed_for(const Workshop& shop, const PodRecord& record, const PodOrder& order) {
  connectors::cloud_init::Seed seed{.instance = record.lease.text(),
                                    .hostname = order.machine->spec.hostname,
                                    .authorized_keys = order.authorized_keys,
                                    .host_key = order.machine->host_key,
                                    .interfaces = guest_interfaces(shop, record),
                                    .resolvers = shop.network.resolvers(),
                                    .volumes = order.volumes,
                                    .user_data = order.machine->user_data};
  if (const auto network = record.attachment().links.network) {
    seed.resolvers.insert(seed.resolvers.begin(), dns_address(*network));
    seed.search.emplace_back(protocol::kPrivateDomain);
  }
  return connectors::cloud_init::iso_of(seed);
}

Result<host::Arguments> write_vm_files(const Workshop& shop, const PodRecord& record,
                                       const PodOrder& order, const Condition& node,
                                       const Hypervisor& hypervisor) {
  const Path folder = shop.layout.volatile_files(record.lease) / "files";
  TRY(host::make_folder(folder, 0711, static_cast<uid_t>(record.first_uid)));
  TRY(write_list(shop.layout, record, protocol::pod::kCommand,
                 qemu_command(hypervisor, shape_for(shop, record, order, node))));
  for (size_t index = 0; index < order.volumes.size(); ++index) {
    if (!hypervisor.virtiofsd) return internal("virtiofsd is not installed");
    TRY(write_list(shop.layout, record, protocol::pod::kFileServer + std::to_string(index),
                   virtiofsd_command(hypervisor, order.volumes[index].volume, index)));
  }
  TRY(host::write_file(folder / kVmSeed, TRY(seed_for(shop, record, order)),
                       {.owner = qemu_user(record), .durable = false}));
  const Path status = TRY(
      disk_of(shop.layout, record).put("status", std::string(protocol::pod::kStatusBytes, '\n')));
  return host::Arguments{
      "--volume=/usr:/usr:ro,nosuid",
      fmt::format("--volume={}:{}:ro,nosuid", shop.toolbox.native(), protocol::pod::kTools),
      fmt::format("--volume={}:{}:ro", folder.native(), protocol::pod::kFiles),
      fmt::format("--volume={}:{}", status.native(), protocol::pod::kStatus),
      fmt::format("--volume={}:{}:ro", base_of(shop, record).native(), kVmBase),
      "--security-opt=no-new-privileges"};
}

// QEMU gets device files of its own, so that the host's keep their owners and modes.
Result<host::Arguments> device_flags(const Workshop& shop, const PodRecord& record,
                                     const Hypervisor& hypervisor) {
  std::vector<Path> wanted{"/dev/net/tun"};
  if (hypervisor.has_kvm) wanted.emplace_back("/dev/kvm");
  if (!record.vm->passthrough.devices.empty()) wanted.emplace_back("/dev/vfio/vfio");
  for (const std::string& group : groups_of(record.vm->passthrough))
    wanted.emplace_back("/dev/vfio/" + group);
  const Path folder = shop.layout.volatile_files(record.lease) / "devices";
  TRY(host::make_folder(folder));
  TRY(host::mount_for_devices(folder));
  host::Arguments flags;
  for (const Path& device : wanted) {
    const Path own = folder / device.filename();
    struct stat info{};
    if (stat(device.c_str(), &info) != 0 || mknod(own.c_str(), S_IFCHR | 0600, info.st_rdev) != 0 ||
        chown(own.c_str(), qemu_user(record), qemu_user(record)) != 0)
      return system_failure("give a VM", device.native());
    flags.push_back(fmt::format("--volume={}:{}:dev", own.native(), device.native()));
    // Only this has the cgroup allow it: Podman drops --device-cgroup-rule in a user namespace.
    flags.push_back("--device=" + own.native());
  }
  return flags;
}

// The GPUs are tested first, while the host's driver still has them.
Result<> lend_devices(const Workshop& shop, const Condition& node, PodRecord& record) {
  if (!record.handed_over) {
    const DriverGate::Pass pass = shop.gate.enter();
    TRY(take_receipt(shop, node, record, test_gpus(shop, node, record.gpus, Depth::brief)));
  }
  record.vm->passthrough = TRY(passthrough_for(shop.watch.machine(), node.survey, record.gpus));
  TRY(save(shop.layout, record));
  if (record.vm->passthrough.devices.empty()) return {};
  const DriverGate::Pass closed = shop.gate.close(shop.settings.gpus.timeout + 1s);
  TRY(shop.watch.loans().lend(record.lease, node.survey, record.vm->passthrough));
  return take_from_host(shop.watch.machine(), record.vm->passthrough);
}

Result<> create_vm(const Workshop& shop, const PodRecord& record, const PodOrder& order,
                   const Condition& node, const Path& disk_device) {
  const Hypervisor& hypervisor = *shop.watch.hypervisor();
  std::vector<protocol::Mount> mounts = order.volumes;
  for (protocol::Mount& mount : mounts) mount.path = place_in_vm(mount.volume);
  auto [flags, disks] = TRY(shop.volumes.attach(record.lease, record.first_uid, mounts));
  disks.push_back(disk_device);
  protocol::Resources resources = order.resources;
  resources.memory_bytes += kQemuBytes + resources.memory_bytes / 256;
  for (const host::Arguments& more :
       {limit_flags(shop.settings.pods, node, record, resources, disks),
        TRY(write_vm_files(shop, record, order, node, hypervisor)),
        TRY(device_flags(shop, record, hypervisor))})
    flags.insert(flags.end(), more.begin(), more.end());
  return create_container(shop, record, order, disk_of(shop.layout, record), flags);
}

// The host key shows that cloud-init took the seed. Once the disk is a customer's, though, SSH is
// theirs to change, and must not decide what is billed.
Result<> await_guest(const Workshop& shop, const PodRecord& record, const host::Process& init,
                     const OnProgress& on_progress) {
  const Duration deadline = monotonic_now() + shop.settings.vms.boot_timeout;
  const int port = record.address->ports.front().host_port;
  const auto answers = [&] {
    if (!shop.network.answers_ssh(port)) return false;
    const auto scope = host::NetworkScope::enter(shop.settings.network.namespace_);
    return connectors::ssh::shows_key({std::string(kGateway), port}, record.host_key);
  };
  while (!record.handed_over && !record.ever_served && !answers()) {
    TRY(on_progress(Phase::starting, "Booting, and waiting for SSH"));
    if (read_status(disk_of(shop.layout, record)).starts_with("exited"))
      return fail(ErrorKind::invalid, "image_no_ssh", "it powered itself off before SSH answered");
    if (init.ends_within(100ms)) return internal("QEMU ended; the lease's logs have what it said");
    if (monotonic_now() < deadline) continue;

    return fail(
        ErrorKind::invalid, "image_no_ssh",
        "SSH did not answer with the host key that cloud-init was given within {}; its console's "
        "output is in its logs",
        in_words(shop.settings.vms.boot_timeout));
  }
  return {};
}

}  // namespace

Result<host::Process> launch_vm(const Workshop& shop, PodRecord& record, const PodOrder& order,
                                const OnProgress& on_progress) {
  const LeaseId& lease = record.lease;
  const Hypervisor hypervisor = TRY(shop.watch.hypervisor());
  const Disk disk = disk_of(shop.layout, record);
  TRY(host::make_folder(shop.layout.volatile_files(lease), 0711));
  // With room for the file system and for qcow2's own tables.
  auto disk_device = std::async(std::launch::async, [&] {
    return disk.open(order.resources.disk_bytes + order.resources.disk_bytes / 16 + 128 * kMiB);
  });
  TRY(shop.disks.obtain(
      order.machine->spec.image, base_of(shop, record),
      [&](const std::string& progress) { return on_progress(Phase::pulling, progress); }));
  const auto node = shop.watch.look();
  TRY(take_gpus(shop, *node, record));
  const Path device = TRY(disk_device.get());
  if (!record.vm) TRY(make_root(shop, record, order, hypervisor));
  record.vm = {.reboots = order.machine->spec.reboots};
  record.host_key = TRY(connectors::ssh::public_key_of(order.machine->host_key));
  log_step(lease, "prepared");

  TRY(on_progress(Phase::starting, "Starting the VM"));
  TRY(lend_devices(shop, *node, record));
  TRY(shop.network.admit(lease, record.attachment(order.may_send_mail)));
  TRY(create_vm(shop, record, order, *node, device));
  log_step(lease, "created");
  host::Process init = TRY(start_container(shop, lease));
  TRY(connect_pod(shop, record, init));
  while (read_status(disk).empty() && !init.ends_within(3ms)) {
  }
  init.signal(SIGUSR1);
  log_step(lease, "connected");
  TRY(await_guest(shop, record, init, on_progress));
  TRY(on_progress(Phase::checking, "Checking the VM"));
  log_step(lease, "checked");
  return init;
}

Result<> return_devices(const Workshop& shop, PodRecord& record) {
  if (!record.vm || record.vm->passthrough.devices.empty()) return {};
  const DriverGate::Pass closed = shop.gate.close(shop.settings.gpus.timeout + 1s);
  TRY(return_to_host(shop.watch.machine(), record.vm->passthrough));
  TRY(shop.watch.loans().end(record.lease));
  record.vm->passthrough = {};
  return save(shop.layout, record);
}

}  // namespace sublet::agent
