#include "agent/vms/hypervisor.hpp"

#include <sys/utsname.h>

#include "host/process.hpp"

namespace sublet::agent {
namespace {

// /dev/kvm can exist where no ordinary guest boots, so the processor must have the extension, and a
// guest must run. This one is five bytes at the reset vector that have QEMU exit with 2 * 42 + 1.
bool runs_a_guest(const host::Path& qemu) {
  const std::string processor = host::read_file("/proc/cpuinfo", 16 * kKiB).value_or("");
  if (!processor.contains(" vmx") && !processor.contains(" svm")) return false;
  std::string firmware(64 * kKiB, '\0');
  firmware.replace(firmware.size() - 16, 5, "\xB0\x2A\xE6\xF4\xF4");
  const auto file = host::memory_file(firmware);
  if (!file) return false;
  const auto ran =
      host::execute({.arguments = {qemu, "-accel", "kvm", "-machine", "q35", "-m", "16",
                                   "-nodefaults", "-display", "none", "-bios", host::path_of(*file),
                                   "-device", "isa-debug-exit,iobase=0xf4"},
                     .timeout = 10s});
  return ran && ran->status == 85;
}

}  // namespace

Result<Hypervisor> Hypervisor::find() {
  if (utsname system{}; uname(&system) != 0 || std::string_view(system.machine) != "x86_64")
    return internal("VMs run only on x86-64");
  Hypervisor found{"/usr/bin/qemu-system-x86_64", "/usr/share/OVMF/OVMF_CODE_4M.fd",
                   "/usr/share/OVMF/OVMF_VARS_4M.fd"};
  for (const auto& [file, package] : {std::pair(found.qemu, "qemu-system-x86"),
                                      {found.firmware_code, "ovmf"},
                                      {"/usr/bin/qemu-img", "qemu-utils"},
                                      {"/usr/bin/genisoimage", "genisoimage"}}) {
    if (!host::exists(file)) return internal("the package {} is not installed", package);
  }
  for (const char* program : {"/usr/lib/qemu/virtiofsd", "/usr/libexec/virtiofsd"}) {
    if (host::exists(program)) found.virtiofsd = program;
  }
  found.has_kvm = runs_a_guest(found.qemu);
  return found;
}

}  // namespace sublet::agent
