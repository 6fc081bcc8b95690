#include "installer/hardware.hpp"

#include <sys/sysinfo.h>

namespace sublet::installer {

protocol::SeenHardware find_hardware(const host::Path& root, std::span<const Drive> drives) {
  struct sysinfo system{};
  sysinfo(&system);
  protocol::SeenHardware found{get_nprocs(),
                               static_cast<int64_t>(system.totalram) * system.mem_unit};
  for (const Drive& drive : drives) found.drives.push_back(drive.seen);
  for (const host::Path& device : host::list_folder(root / "sys/bus/pci/devices")) {
    const std::string kind = host::read_value(device / "class"),
                      vendor = host::read_value(device / "vendor"),
                      width = host::read_value(device / "current_link_width");
    const std::string name =
        fmt::format("{} {}:{}{}", device.filename().native(), vendor,
                    host::read_value(device / "device"), width.empty() ? "" : " x" + width);
    // ASPEED's and Matrox's are the BMC's own screen.
    const bool is_gpu = (kind.starts_with("0x03") || kind.starts_with("0x12")) &&
                        vendor != "0x1a03" && vendor != "0x102b";
    if (is_gpu) found.gpus.push_back(name);
    if (kind.starts_with("0x0680") && vendor == "0x10de") found.nvswitches.push_back(name);
    if (kind.starts_with("0x02")) found.adapters.push_back(name);
  }
  return found;
}

}  // namespace sublet::installer
