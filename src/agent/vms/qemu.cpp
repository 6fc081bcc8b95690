#include "agent/vms/qemu.hpp"

#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

namespace vm_contract = protocol::pod;

class QemuLine {
 public:
  explicit QemuLine(const host::Path& program) : words{program} {}

  template <class... Args>
  void add(const char* option, fmt::format_string<Args...> value, Args&&... args) {
    words.insert(words.end(), {option, fmt::format(value, std::forward<Args>(args)...)});
  }

  host::Arguments words;
};

// It is shared, because virtiofsd must map it.
void add_memory(QemuLine& line, const VmShape& shape) {
  const int64_t nodes = std::clamp<int64_t>(std::ssize(shape.numa_nodes), 1, shape.cpus);
  const int64_t cores = shape.cpus / nodes, mib = shape.memory_bytes / nodes / (2 * kMiB) * 2;
  line.add("-smp", "sockets={},cores={},threads=1", nodes, cores);
  line.add("-m", "{}M", mib * nodes);
  for (int64_t node = 0; node < nodes; ++node) {
    const std::string bound =
        nodes > 1 ? fmt::format(",policy=bind,host-nodes={}", shape.numa_nodes[node]) : "";
    line.add("-object", "memory-backend-memfd,id=ram{},size={}M,share=on{}", node, mib, bound);
    line.add("-numa", "node,memdev=ram{},cpus={}-{}", node, node * cores, node * cores + cores - 1);
  }
}

void add_firmware(QemuLine& line, const Hypervisor& hypervisor, const VmShape& shape) {
  if (shape.firmware != protocol::Firmware::uefi) return;
  line.add("-drive", "if=pflash,format=raw,readonly=on,file={}", hypervisor.firmware_code.native());
  line.add("-drive", "if=pflash,format=raw,file={}", kVmVariables);
  line.add("-fw_cfg", "name=opt/ovmf/X-PciMmio64Mb,string={}", shape.window_mib);
}

void add_devices(QemuLine& line, const VmShape& shape) {
  line.add("-drive", "if=none,id=disk,format=qcow2,discard=unmap,file={}", kVmDisk);
  line.add("-device", "virtio-blk-pci,drive=disk,bootindex=0");
  line.add("-drive", "if=none,id=seed,format=raw,readonly=on,file={}/{}", vm_contract::kFiles,
           kVmSeed);
  line.add("-device", "virtio-blk-pci,drive=seed");
  line.add("-device", "virtio-rng-pci");
  for (size_t index = 0; index < shape.macs.size(); ++index) {
    line.add("-netdev", "tap,id=net{0},ifname=tap{0},script=no,downscript=no", index);
    line.add("-device", "virtio-net-pci,netdev=net{},mac={},romfile=", index, shape.macs[index]);
  }
  for (size_t index = 0; index < shape.volumes.size(); ++index) {
    line.add("-chardev", "socket,id=files{0},path={1}{0}", index, vm_contract::kFileSocket);
    line.add("-device", "vhost-user-fs-pci,chardev=files{},tag={}", index,
             shape.volumes[index].volume);
  }
  for (size_t index = 0; index < shape.devices.size(); ++index) {
    line.add("-device",
             "pcie-root-port,id=port{0},chassis={1},io-reserve=0,hotplug=off,addr={2:x}.{3},"
             "multifunction=on",
             index, index + 1, 0x18 + index / 8, index % 8);
    line.add("-device", "vfio-pci,bus=port{},host={},rombar=0", index, shape.devices[index]);
  }
}

}  // namespace

host::Arguments qemu_command(const Hypervisor& hypervisor, const VmShape& shape) {
  QemuLine line(hypervisor.qemu);
  line.words.insert(line.words.end(), {"-nodefaults", "-no-user-config"});
  line.add("-name", "{}", shape.name);
  line.add("-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny");
  line.add("-display", "none");
  line.add("-machine", "q35");
  line.add("-accel", "{}", hypervisor.has_kvm ? "kvm" : "tcg,tb-size=128");
  // The guest needs all of the host's address bits to reach large BARs.
  line.add("-cpu", "{}", hypervisor.has_kvm ? "host,host-phys-bits=on" : "qemu64");
  line.add("-chardev", "socket,id=serial,fd={}", vm_contract::kSerialDescriptor);
  line.add("-serial", "chardev:serial");
  line.add("-chardev", "socket,id=qmp,fd={}", vm_contract::kQmpDescriptor);
  line.add("-mon", "qmp,mode=control");
  add_memory(line, shape);
  add_firmware(line, hypervisor, shape);
  add_devices(line, shape);
  return line.words;
}

// QEMU's own, in C, was replaced by one in Rust with other options.
host::Arguments virtiofsd_command(const Hypervisor& hypervisor, const VolumeId& volume,
                                  size_t index) {
  const std::string socket = fmt::format("--socket-path={}{}", vm_contract::kFileSocket, index);
  if (hypervisor.virtiofsd->parent_path().filename() == "qemu")
    return {*hypervisor.virtiofsd, socket, "--rlimit-nofile=0", "-o",
            "sandbox=chroot,log_level=err,modcaps=-mknod,source=" + place_in_vm(volume)};
  return {*hypervisor.virtiofsd,        socket,
          "--sandbox=chroot",           "--modcaps=-mknod",
          "--log-level=error",          "--rlimit-nofile=0",
          "--inode-file-handles=never", "--shared-dir=" + place_in_vm(volume)};
}

}  // namespace sublet::agent
