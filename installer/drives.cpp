#include "installer/drives.hpp"

#include <fcntl.h>

#include "base/text.hpp"

namespace sublet::installer {

Result<std::string> Drive::read(int64_t offset, int64_t size) const {
  const host::Descriptor file = TRY(host::open_file(device, O_RDONLY));
  posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
  posix_fadvise(file.get(), 0, 0, POSIX_FADV_RANDOM);
  lseek(file.get(), offset, SEEK_SET);
  return host::read_from(file, size);
}

Result<> Drive::write(int64_t offset, std::string_view bytes) const {
  const host::Descriptor file = TRY(host::open_file(device, O_WRONLY));
  lseek(file.get(), offset, SEEK_SET);
  TRY(host::write_to(file, bytes));
  return fsync(file.get()) == 0 ? Result<>() : system_failure("write to", device.native());
}

// The kernel writes the zeros itself where the drive has no command for it.
Result<> Drive::zero(int64_t offset, int64_t size) const {
  const host::Descriptor file = TRY(host::open_file(device, O_WRONLY));
  if (size > 0 &&
      (fallocate(file.get(), FALLOC_FL_ZERO_RANGE | FALLOC_FL_KEEP_SIZE, offset, size) != 0 ||
       fsync(file.get()) != 0))
    return system_failure("write to", device.native());
  return {};
}

std::vector<Drive> find_drives(const host::Path& root) {
  std::vector<Drive> drives;
  for (const host::Path& entry : host::list_folder(root / "sys/block")) {
    const auto value = [&](const char* name) {
      return text::printable(host::read_value(entry / name));
    };
    const std::string name = entry.filename(), path = host::resolve(entry);
    const int64_t bytes = text::to_integer(value("size")).value_or(0) * 512;
    // A SATA drive in a hot-swap bay may call itself removable.
    const bool is_ata = value("device/vendor") == "ATA";
    if (!host::exists(entry / "device") || bytes == 0 || value("hidden") == "1" ||
        path.contains("/usb") || (value("removable") == "1" && !is_ata))
      continue;
    std::string serial = value("device/serial") + value("serial");
    if (const std::string page = host::read_file(entry / "device/vpd_pg80").value_or("");
        serial.empty() && page.size() > 4)
      serial = text::printable(text::trim(page.substr(4)));
    drives.push_back({root / "dev" / name,
                      name.starts_with("nvme") ? Drive::Bus::nvme
                      : is_ata                 ? Drive::Bus::ata
                                               : Drive::Bus::other,
                      {serial, value("device/model"), bytes}});
  }
  return drives;
}

}  // namespace sublet::installer
